// A Cox model in plain sentences and key numbers.

import { stepText } from "../answers/steps.js";
import { placesOn, withP } from "../answers/words.js";
import { strataOf } from "../family/follow-up.js";
import { familyOf } from "../lib/capabilities.js";
import { columnOf } from "../lib/columns.js";
import { ratios as asRatios, intervalTexts } from "../lib/digits.js";
import { counted, joined, named, number, percent, prose, pValue } from "../lib/format.js";

/** @param {CurveFit | undefined} fit @returns {CoxFit | undefined} */
export const coxOf = (fit) => (fit && familyOf(fit).censored ? /** @type {CoxFit} */ (fit) : undefined);

/** A line between a column's only two values is none. @param {Dataset} dataset @param {CoxFit} fit */
export const hasCurve = (dataset, { along }) => Boolean(along) && columnOf(dataset, along ?? "")?.distinct !== 2;

/** The curve's own term, unless several read its column. @param {CoxFit} fit */
function termAlong({ terms, along }) {
  const own = terms.filter(({ columns }) => columns.includes(along ?? ""));
  return own.length === 1 ? own[0] : undefined;
}

/** @param {CoxFit} fit @returns {KeyNumbers} */
export function coxNumbers(fit) {
  const { test, nonlinear } = termAlong(fit) ?? {};
  /** @param {string} name @param {Value | undefined} p @returns {KeyNumbers} */
  const tested = (name, p) => (p == null ? [] : [[name, pValue(p)]]);
  return [
    ...tested(`p: effect of ${fit.along}`, test?.p_value),
    ...tested("p: non-linear", nonlinear?.p_value),
    ["Events", number(fit.events)],
    ["Rows used", number(fit.rows.used)],
    ["Concordance", fit.concordance?.toFixed(3) ?? "–"],
    ["df", number(fit.df, 3)],
    ["AIC", number(fit.aic)],
  ];
}

/** @param {Dataset} dataset @param {CoxFit} fit */
export function referenceText(dataset, { along, reference }) {
  return along ? `${along} at ${placesOn(columnOf(dataset, along)).place(reference[along])}` : "";
}

/** @param {CoxFit} fit */
function evidence(fit) {
  const { test, nonlinear } = termAlong(fit) ?? {};
  const [p, bent] = [test?.p_value, nonlinear?.p_value];
  if (p == null) return "";
  if (p >= 0.05) return `These data do not show that the hazard changes with ${fit.along} (${withP(p)}).`;
  const lead = `The hazard changes with ${fit.along} (${withP(p)})`;
  if (bent == null) return `${lead}.`;
  return `${lead}, ${bent < 0.05 ? `and the effect is curved (${withP(bent)})` : "with no clear sign of a curve"}.`;
}

/** The curve's own ratio; or with no curve, the first. @param {Dataset} dataset @param {CoxFit} fit */
function leadingRatio(dataset, { ratios, along, coverage }) {
  const ratio = ratios?.find(({ column }) => !along || column === along);
  if (ratio?.estimate == null || ratio.lower === null || ratio.upper === null) return "";
  const { column, kind, value, against, step, held } = ratio;
  const place = kind === "level" ? String : placesOn(columnOf(dataset, column)).place;
  const pair = () => `With ${column} at ${place(value)} against ${place(against)}`;
  const where = joined(Object.entries(held).map(([name, cell]) => `${name} at ${cell}`));
  const [estimate, ends] = intervalTexts([ratio.estimate, ratio.lower, ratio.upper], asRatios);
  const lead = step ? `For each rise of ${stepText(step)} in ${column}` : pair();
  return `${lead}${where && `, and ${where}`}, the hazard ratio is ${estimate} (${percent(coverage)} interval ${ends}).`;
}

/** @param {Dataset} dataset @param {CoxFit} fit */
export function findings(dataset, fit) {
  const own = termAlong(fit);
  const clear = fit.terms.filter((term) => term !== own && term.level_count == null && (term.test.p_value ?? 1) < 0.05);
  const none = !own && !clear.length && fit.terms.some(({ test }) => test.p_value !== null);
  return prose(
    evidence(fit),
    none && "No term shows a clear effect.",
    // Two points of a bent curve may run against most of it.
    (own?.nonlinear?.p_value ?? 1) >= 0.05 && leadingRatio(dataset, fit),
    fit.terms.length > 1 &&
      clear.length &&
      `The data ${Number(own?.test.p_value ?? 1) < 0.05 ? "also " : ""}show an effect (p\u00a0<\u00a00.05) of ${named(clear)}.`,
  );
}

/** @param {Dataset} dataset @param {State} state */
export const rivalEndings = (dataset, { status }) =>
  Number(columnOf(dataset, status)?.distinct) > 2 &&
  `Every other value of ${status} counts as censoring. If one of them rules the event out, the risks are too high.`;

/** What follows the model's terms in the methods. @param {Dataset} dataset @param {CoxFit} fit @param {State} state */
export function coxMethods(dataset, fit, state) {
  const failed = fit.terms.filter(({ hazards_check }) => hazards_check?.fails);
  const p = fit.hazards_check?.p_value;
  const strata = strataOf(state).length ? ", within strata" : "";
  return prose(
    `There ${fit.events === 1 ? "was" : "were"} ${counted(fit.events, "event")}.`,
    hasCurve(dataset, fit) && `The curve of hazard ratios was drawn against ${referenceText(dataset, fit)}.`,
    fit.concordance !== null && `Harrell’s concordance on the fitted rows was ${fit.concordance.toFixed(3)}${strata}.`,
    p != null &&
      `Proportional hazards were checked by the score test of Grambsch and Therneau on Kaplan-Meier time (${withP(p)} for all terms together)${failed.length ? `, and did not hold for ${named(failed, 40)}` : ""}.`,
  );
}
