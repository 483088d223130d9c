// The sentences that every kind of fit shares.

import { parameterNumbers } from "../family/choice.js";
import { isCensored, strataOf } from "../family/follow-up.js";
import { familyOf } from "../lib/capabilities.js";
import { counted, joined, number, prose, withArticle } from "../lib/format.js";
import { isTextbook } from "../noise/request.js";
import { fillingMethods } from "../rows/missing.js";
import { filterText } from "../rows/where.js";

/** With trials, it is their share that is fitted. @param {State} state */
export const responseName = ({ y = "", trials, failures }) =>
  trials ? `${y} / ${failures ? `(${y} + ${trials})` : trials}` : y;

/** What the model predicts. @param {Pick<Fit, "event">} fit @param {State} state */
export function outcome({ event }, state) {
  if (isCensored(state)) return `the hazard of ${state.status} = ${event ?? state.event}`;
  return event == null ? responseName(state) : `the probability that ${state.y} is ${event}`;
}

/** @param {Pick<Fit, "event">} fit @param {State} state */
function partialLikelihood({ event }, state) {
  const strata = joined(strataOf(state), 40);
  return prose(
    `The model was Cox’s, of proportional hazards, fitted by partial likelihood with Efron’s rule for ties. Follow-up ended at ${state.y}, with an event where ${state.status} was ${event ?? state.event}, and was otherwise censored.`,
    state.since && `Time was counted from ${state.since}.`,
    state.until && `Follow-up was censored at ${state.until}.`,
    state.start && `Each row was at risk only after its ${state.start}.`,
    strata && `The baseline hazard was stratified by ${strata}.`,
  );
}

/** @param {HasFamily & Pick<Fit, "event">} fit @param {State} state */
export function likelihood(fit, state) {
  const [{ least_squares, censored, distribution, link }, { y, trials }] = [familyOf(fit), state];
  if (censored) return partialLikelihood(fit, state);
  if (least_squares) return "The loss was squared error.";
  const event = fit.event == null ? "" : ` and ${y} = ${fit.event} as the event`;
  const counts = trials ? ` (${y} events ${state.failures ? `and ${trials} failures` : `in ${trials} trials`})` : "";
  const own = parameterNumbers(fit).map(([name, value]) => ` Its ${name.toLowerCase()} was estimated as ${value}.`);
  return `The response was taken as ${distribution}${counts}, with ${withArticle(link)} link${event}.${own.join("")}`;
}

/** For the methods of a curve. @param {{warnings: Caution[]}[]} fits @param {State} state */
export const firth = (fits, state) =>
  !isTextbook(state) &&
  fits.some(({ warnings }) => warnings.some(({ code }) => code === "separation")) &&
  `${fits.length > 1 ? "Where" : "Since"} the ${isCensored(state) ? "likelihood was monotone" : "data were separated"}, the fit used Firth’s penalised likelihood, which keeps it finite.`;

/** What a model's terms add up to, unless that is the mean itself. Given `y`, it names the event.
 * @param {Fit} fit @param {string} [y]
 */
export function linearPredictor(fit, y) {
  const { scale, contrast, link, mean } = familyOf(fit);
  if (isCensored(fit)) return scale;
  const event = y === undefined || fit.event == null ? "" : ` that ${y} is ${fit.event}`;
  return scale && `${contrast === "odds-ratio" ? scale : `${link} of the ${mean}`}${event}`;
}

/** Such as " of the log odds"; nothing if the link leaves the mean as it is. @param {string} word @param {HasFamily} holder */
export const onScale = (word, holder) => (familyOf(holder).scale ? ` ${word} the ${familyOf(holder).scale}` : "");

/** @param {Fit} fit @param {string | undefined} y */
export function coefficientScale(fit, y) {
  const { scale, contrast, link } = familyOf(fit);
  if (isCensored(fit)) return " Coefficients are logs of hazard ratios.";
  if (contrast === "odds-ratio") return ` Coefficients are ${linearPredictor(fit, y)}.`;
  const event = fit.event == null ? "" : `, for ${outcome(fit, { y })}`;
  return scale ? ` Coefficients are on the ${link} scale${event}.` : "";
}

/** How a model was chosen, to follow "chosen". @param {string} rule @param {Pick<CrossValidation, "folds"> | null} [cv] */
export const chosenBy = (rule, cv) =>
  ({
    "cv-min": `by the lowest error in ${cv?.folds}-fold cross-validation`,
    "cv-1se": `by ${cv?.folds}-fold cross-validation, as the simplest model within one standard error of the lowest error`,
    aic: "by AIC",
    bic: "by BIC",
    cp: "by Mallows’s Cp",
    gcv: "by generalised cross-validation",
  })[rule] ?? "by hand";

/** @param {number | null | undefined} error @param {number | null | undefined} base That of a model with no predictor. */
export function heldOutGain(error, base) {
  if (typeof error !== "number" || !base) return "";
  const gain = 100 * (1 - error / base);
  return gain >= 0.5
    ? `On rows held out, its error is ${number(gain, gain > 99 ? 4 : 2)}% less than with no predictor.`
    : "On rows held out, it predicts no better than with no predictor.";
}

/** @param {Rows} rows @param {Dataset} dataset */
const usedOf = ({ used }, { rows }) =>
  used === rows ? `all ${number(used)}` : `${number(used)} of the ${number(rows)}`;

export const STRAIGHT =
  "Numbers enter as straight lines, so a curved effect can be missed: the Additive page finds those.";

/** @param {Story} story @param {Reply} result @param {Dataset} dataset @param {State} state */
export function summaryOf({ model, shows, careful }, { rows, warnings }, dataset, state) {
  const heed =
    warnings.length && `Mind the ${warnings.length > 1 ? counted(warnings.length, "warning") : "warning"} below.`;
  return [
    prose(`This is ${model}, fitted to ${usedOf(rows, dataset)} rows.`, filterText(dataset, state)),
    shows,
    prose(careful, heed),
  ];
}

/** @param {Dataset} dataset */
function leftOutByHand({ options }) {
  const { size } = new Set(options.skip_lines);
  return size && `We left out ${counted(size, "row")} of the file by hand.`;
}

/** @param {string} methods Those of the page. @param {Reply} result @param {Dataset} dataset @param {State} state */
export const methodsOf = (methods, { rows }, dataset, state) =>
  prose(
    methods,
    leftOutByHand(dataset),
    state.weights && `Rows were weighted by ${state.weights}.`,
    state.offset && `The ${state.log_offset ? "logarithm of the " : ""}column ${state.offset} entered as an offset.`,
    filterText(dataset, state),
    rows.filtered && `That removed ${counted(rows.filtered, "row")}.`,
    rows.dropped &&
      `We dropped ${counted(rows.dropped, "row")} with a missing value in a column of the model${state.weights ? ", or a weight of 0" : ""}${state.trials ? ", or no trials" : ""}${state.by ? ", or in a group that could not be fitted" : ""}.`,
    fillingMethods(rows),
    `The analysis used ${usedOf(rows, dataset)} rows.`,
    `Computations used Batten ${document.documentElement.dataset.version}.`,
  );
