// What was found in the noise and what was done about it: in one sentence, and for the methods.
/** @import { Part } from "./parts.js" */
import { isChosen } from "../family/choice.js";
import { familyOf } from "../lib/capabilities.js";
import { capitalised, joined, number, prose } from "../lib/format.js";
import { DISPERSION, PARTS, partsIn, SPREAD, SUBJECT } from "./parts.js";
import { isTextbook, takesSpread } from "./request.js";

/** @typedef {{part: Part, own: NoiseUsed[]}} Present */

/** Those that the user turned off. @param {State} state */
const ruledOut = (state) =>
  PARTS.filter((part) => part.off && state[part.key] === part.off).filter((part) =>
    part === DISPERSION ? !familyOf(state).has_scale : part !== SPREAD || takesSpread(state),
  );

/** Such as "in 3 of 12 groups", unless there are no groups. @param {NoiseUsed[]} own @param {NoiseUsed[]} all */
export function inGroups(own, all) {
  if (all.length < 2) return "";
  return own.length < all.length ? `in ${number(own.length)} of ${number(all.length)} groups` : "in every group";
}

/** Least squares fits the curve that subjects scatter about. Through a link, it is their mean that is fitted.
 * @param {NoiseUsed[]} noises @param {State} state
 */
function whoseCurve(noises, state) {
  if (!noises.some(SUBJECT.within)) return "";
  const curve = noises.length < 2 ? "The curve" : noises.every(SUBJECT.within) ? "Each curve" : "A curve with subjects";
  const typical = familyOf(state).least_squares && !noises.some(({ marginal }) => marginal);
  return `${curve} is ${typical ? "the typical subject’s" : "the average over subjects"}.`;
}

/** @param {NoiseUsed[]} noises @param {Dataset | undefined} dataset @param {State} state */
export function bandSentence(noises, dataset, state) {
  const [many, setting] = [noises.length > 1, { dataset, family: state.family }];
  const allows = many ? "the bands allow" : "the band allows";
  if (familyOf(state).censored && isTextbook(state)) return "As you chose, the rows are taken as independent.";
  if (isTextbook(state))
    return `As you chose, the noise is the textbook’s: independent rows, with ${familyOf(state).has_scale ? "one spread" : `the ${familyOf(state).distribution} variance`}.`;
  const present = partsIn(noises);
  // Rows of follow-up that share a subject are no choice of the user's.
  const given = (/** @type {Part} */ part) => isChosen(state, part.key) && !familyOf(state).censored;
  const unnamed = present.filter(({ part }) => !given(part));
  const everywhere = unnamed.every(({ own }) => own.length === noises.length);
  const found = unnamed.map(({ part, own }, i) =>
    prose(!(i && everywhere) && inGroups(own, noises), part.finding(own, setting)),
  );
  const named = present.filter(({ part }) => given(part)).map(({ part, own }) => part.name(own, setting));
  const off = ruledOut(state).map(({ noun }) => noun);
  const chosen = [named.length && `for ${joined(named)}`, off.length && `not for ${joined(off, 4, "disjunction")}`]
    .filter(Boolean)
    .join(", but ");
  const because = `${joined(found)}, so ${allows} for ${["it", "both"][found.length - 1] ?? "all of these"}`;
  const alone = `as you chose, ${named.length ? `${allows} ${chosen}` : `no allowance is made ${chosen.slice(4)}`}`;
  const sentence = found.length ? `${because}${chosen && `; and, as you chose, ${chosen}`}` : chosen && alone;
  return prose(sentence && `${capitalised(sentence)}.`, whoseCurve(noises, state));
}

/** @param {NoiseUsed[]} noises @param {Dataset} dataset @param {State} state */
export function bandMethods(noises, dataset, state) {
  const present = partsIn(noises);
  if (!present.length) return "Errors were taken as independent.";
  /** @param {Present} one */
  const described = ({ part, own }) =>
    prose(part.method(own, { dataset, family: state.family }), inGroups(own, noises));
  const found = present.filter(({ part }) => !state[part.key]);
  return prose(
    `Intervals and tests allowed for ${present.map(described).join(", and for ")}.`,
    familyOf(state).censored && noises.some(SUBJECT.within) && "The variance was the robust one, clustered by subject.",
    found.length && `The allowance for ${joined(found.map(({ part }) => part.noun))} was prompted by the residuals.`,
  );
}
