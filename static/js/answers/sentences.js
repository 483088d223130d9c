// One fit's answers, in plain sentences.

import { familyOf } from "../lib/capabilities.js";
import { amounts, intervalTexts, ratios } from "../lib/digits.js";
import { capitalised, counted, named, number, percent, prose } from "../lib/format.js";
import { isUnexplained } from "../noise/result.js";
import { onScale } from "../story/words.js";
import { stepText } from "./steps.js";
import { curvature, heightsOn, INTERPOLATES, interpolates, withP } from "./words.js";

/** @typedef {{x: string, y: string, amount: import("../lib/digits.js").Scale} & ReturnType<typeof import("./words.js").placesOn>} Names */

const [LISTED, TOLD] = [6, 3];
const UNTRUSTED = "The residuals show a pattern that the band does not allow for, so it cannot say";

/** @param {CurveFit} fit @param {string} y */
export const subject = ({ event, family }, y) =>
  familyOf({ family }).binary
    ? `the probability${event === undefined ? ` ${y}` : ` that ${y} is ${event}`}`
    : familyOf({ family }).censored
      ? "the hazard ratio"
      : `mean ${y}`;

/** @param {string} text */
const sentence = (text) => `${capitalised(text)}.`;

/** @param {CurveFit} fit @param {string} x */
function linearity({ nonlinear, terms, family, stepwise }, x) {
  const scale = onScale("on", { family });
  const tested = terms?.filter((term) => term.columns.includes(x) && term.nonlinear) ?? [];
  if (stepwise && tested.length && tested.every((term) => term.nonlinear?.p_value === null))
    return ["After stepwise selection there is no valid test against a straight line."];
  // A season's term has no such test, and the trend's says nothing of it.
  const others = terms?.filter(({ columns, nonlinear }) => columns.join() === x && !nonlinear) ?? [];
  if (tested.length === 1 && others.length)
    return [curvature(tested[0].nonlinear?.p_value, `${x}${scale}, apart from ${named(others)},`)];
  if (tested.length < 2) return [curvature((nonlinear ?? tested[0]?.nonlinear)?.p_value, x + scale)];
  return tested.map((term) => curvature(term.nonlinear?.p_value, `the term ${term.name}${scale}`));
}

/** @param {Turn[]} turns @param {boolean} low */
const mostExtreme = (turns, low) =>
  turns.toSorted((a, b) => (low ? 1 : -1) * (Number(a.mean) - Number(b.mean))).slice(0, 1);

/** Of each kind those that are sure; or if there are none, or too many, the most extreme. @param {Features} features */
const turnsToTell = ({ peaks, troughs }) =>
  [peaks, troughs].flatMap((turns, low) => {
    const sure = turns.filter((turn) => turn.sure);
    const told = sure.length && sure.length <= TOLD ? sure : mostExtreme(sure.length ? sure : turns, Boolean(low));
    return told.map((turn) => ({ ...turn, kind: low ? "trough" : "peak", among: sure.length }));
  });

/** Slopes are less well known than heights, so a turn can be sure where no slope is.
 * @param {CurveFit} fit @param {Features} features @param {Names} names
 */
function course(fit, { rising, falling, peaks, troughs }, { x, y, spans }) {
  /** @param {string} verb @param {Stretch[]} stretches */
  const move = (verb, stretches) =>
    stretches.length > TOLD
      ? `${verb} over ${number(stretches.length)} stretches of ${x}`
      : stretches.length && `${verb} as ${x} goes ${spans(stretches)}`;
  const moves = [move("rises", rising), move("falls", falling)].filter(Boolean);
  if (moves.length) return sentence(`${subject(fit, y)} surely ${moves.join(". It surely ")}`);
  return [...peaks, ...troughs].some((turn) => turn.sure)
    ? `${capitalised(subject(fit, y))} surely both rises and falls: its heights show that, though its slope is too uncertain to mark where.`
    : `There is no stretch of ${x} where the data are enough to be sure of the slope’s direction.`;
}

/** @param {CurveFit} fit @param {Names} names */
export function shape(fit, names) {
  const { x, amount, place, located } = names;
  if (!fit.features || !fit.curve) return [];
  if (interpolates(fit)) return [capitalised(INTERPOLATES)];
  if (isUnexplained(fit))
    return [`${UNTRUSTED} whether the curve truly bends, rises or falls. That does not show it to be flat.`];
  const told = turnsToTell(fit.features);
  const heights = heightsOn(fit.curve, told, amount);
  const turns = told.map((turn, i) => {
    const [[at, reach], most] = [located(turn), turn.kind === "peak" ? "highest" : "lowest"];
    if (!turn.sure) return `The ${most} is a ${turn.kind} of ${heights[i]} with ${x} at ${place(turn.x)}.`;
    const lead =
      turn.among > TOLD ? `Of ${counted(turn.among, `sure ${turn.kind}`)}, the ${most} is` : `It has a ${turn.kind} of`;
    return `${lead} ${heights[i]} with ${x} at ${at} (plausibly ${reach}).`;
  });
  const unsure = [...fit.features.peaks, ...fit.features.troughs].filter((turn) => !turn.sure).length;
  return [
    ...linearity(fit, x),
    course(fit, fit.features, names),
    ...turns.filter((_, i) => told[i].sure),
    unsure
      ? prose(
          `The curve has ${unsure === 1 ? "a turn" : `${unsure} turns`} that could be noise, left unmarked.`,
          ...turns.filter((_, i) => !told[i].sure),
        )
      : "",
  ];
}

/** @param {CurveFit} fit @param {Names} names @param {string} at @param {string} reference */
export function comparison(fit, { x, y, amount }, at, reference) {
  if (interpolates(fit)) return [capitalised(INTERPOLATES)];
  const contrast = fit.predictions?.contrast;
  const [estimate, lower, upper] = [contrast?.estimate[0], contrast?.lower[0], contrast?.upper[0]];
  if (!contrast || typeof estimate !== "number") return [`The fit does not determine ${at} against ${reference}.`];
  const none = contrast.scale === "difference" ? 0 : 1;
  const { scale, mean, censored } = familyOf(fit);
  const measure = none ? contrast.scale.replace("-", " ") : scale && `difference in the ${scale}`;
  const what = measure
    ? `the ${measure}${censored ? "" : ` for ${y}${fit.event == null ? "" : ` being ${fit.event}`}`}`
    : `the difference in ${mean} ${y}`;
  const [size, ends] = intervalTexts([estimate, lower, upper], none ? ratios : measure ? amounts : amount);
  const lead = `With ${x} at ${at} against ${reference}, ${what} is ${size}`;
  if (typeof lower !== "number" || typeof upper !== "number" || lower === upper) return [`${lead}.`];
  const estimated = `${lead} (${percent(fit.coverage)} interval ${ends}).`;
  if (isUnexplained(fit)) return [estimated, `${UNTRUSTED} whether that is more than chance.`];
  return [
    estimated,
    lower <= none && none <= upper
      ? `The interval includes ${none}, so these data do not show an effect. Nor do they rule out one within it.`
      : `The interval lies wholly ${lower > none ? "above" : "below"} ${none}, the value for no effect.`,
    perStep(fit, x, measure || ""),
  ];
}

/** A straight line has one ratio for every rise of the same size. @param {CurveFit} fit @param {string} x @param {string} measure */
function perStep(fit, x, measure) {
  const own = fit.ratios?.find(({ column }) => column === x);
  if (!own?.step || own.estimate === null) return "";
  const [size, ends] = intervalTexts([own.estimate, own.lower, own.upper], ratios);
  return `For each rise of ${stepText(own.step)} in ${x}, the ${measure} is ${size} (${ends}).`;
}

/** @param {CurveFit} fit @param {Names} names @param {string} target */
export function crossings(fit, { x, y, spans, located }, target) {
  if (interpolates(fit)) return [capitalised(INTERPOLATES)];
  return (fit.inverse ?? []).flatMap(({ crossings, plausible }) => {
    if (!crossings.length)
      return [
        `The curve does not reach ${target} within the data.`,
        plausible.length ? `Its band does, for ${x} ${spans(plausible)}, so that is not ruled out.` : "",
      ];
    const places = crossings.map(located).map(([at, reach]) => `${at} (${percent(fit.coverage)} interval ${reach})`);
    const lead = `${subject(fit, y)} reaches ${target}`;
    if (places.length < 3) return sentence(`${lead} with ${x} at ${places.join(" and ")}`);
    const some = places.length > LISTED ? `, of which these are the first ${LISTED}` : "";
    return [sentence(`${lead} at ${places.length} values of ${x}${some}`), ...places.slice(0, LISTED)];
  });
}

/** @param {Difference} difference @param {Curves} curves @param {Names} names */
export function gap({ level, baseline, above, below }, { fits }, { x, spans }) {
  const compared = fits.filter(({ label }) => ["", String(level), String(baseline)].includes(label));
  if (compared.some(isUnexplained)) return `${UNTRUSTED} whether ${level} differs from ${baseline}.`;
  const sides = [above.length && `higher for ${x} ${spans(above)}`, below.length && `lower for ${x} ${spans(below)}`];
  const found = sides.filter(Boolean).join(", and ");
  return found
    ? `Against ${baseline}, ${level} is surely ${found}.`
    : `These data do not show ${level} to differ from ${baseline} at any ${x}. That does not show them to be the same.`;
}

/** @param {CurveFit} fit */
export function checks({ diagnostics, warnings }) {
  if (!diagnostics) return [];
  /** @type {[string, string, string, Check][]} */
  const all = [
    ["autocorrelation", "correlation between neighbouring residuals", "correlation", diagnostics.autocorrelation],
    ["uneven-spread", "uneven spread in the residuals", "ratio of spreads", diagnostics.uneven_spread],
    ["overdispersion", "more variation than the family allows", "dispersion", diagnostics.overdispersion],
  ];
  return all.flatMap(([code, fault, measure, { size, p_value }]) => {
    if (p_value === null || size === null) return [];
    const figures = `${measure} ${number(size, 2)}, ${withP(p_value)}`;
    if (warnings.some((warning) => warning.code === code))
      return `The check finds ${fault} (${figures}), so do not trust the band.`;
    return p_value < 0.05
      ? `There is a hint of ${fault} (${figures}), too slight for a warning.`
      : `The check does not find ${fault} (${figures}).`;
  });
}
