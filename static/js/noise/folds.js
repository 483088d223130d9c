// What the noise meant for a method that selects or predicts: its folds and its criteria.
/** @import { Part } from "./parts.js" */
import { isChosen } from "../family/choice.js";
import { capitalised, prose } from "../lib/format.js";
import { partsIn, SERIES, SUBJECT } from "./parts.js";
import { isTextbook } from "./request.js";

/** Whole subjects make the folds, so a series within them changes nothing. @param {NoiseUsed[]} noises */
const followed = (noises) => partsIn(noises).filter(({ part }) => part !== SERIES || !noises.some(SUBJECT.within));

/** @param {Part} part */
function effectOf(part) {
  if (part === SUBJECT) return "each subject is held out whole";
  return part === SERIES ? "rows are held out in unbroken runs" : "AIC and BIC are scaled";
}

/** @param {NoiseUsed[]} noises @param {Dataset} dataset @param {State} state */
export function foldSentence(noises, dataset, state) {
  if (isTextbook(state)) return "As you chose, the noise is the textbook’s: the rows count as independent.";
  const setting = { dataset, family: state.family };
  const clauses = followed(noises).map(({ part, own }) =>
    isChosen(state, part.key)
      ? `as you chose, ${effectOf(part)}, to allow for ${part.name(own, setting)}`
      : `${part.finding(own, setting)}, so ${effectOf(part)}`,
  );
  return clauses.length ? `${capitalised(clauses.join("; "))}.` : "";
}

/** @param {NoiseUsed[]} noises @param {Dataset} dataset @param {State} state */
export function foldMethods(noises, dataset, state) {
  const sentences = followed(noises).map(({ part, own }) => {
    const name = part.name(own, { dataset, family: state.family });
    if (part === SUBJECT) return `Folds kept each subject’s rows together, to allow for ${name}.`;
    return `${part === SERIES ? "Folds were unbroken runs" : "AIC and BIC were scaled"}, to allow for ${name}.`;
  });
  return prose(...sentences);
}
