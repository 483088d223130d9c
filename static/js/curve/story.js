// A curve fit in plain sentences, and as tables to download.
/** @import { Scale } from "../lib/digits.js" */

import { heightsOn, INTERPOLATES, interpolates, placesOn } from "../answers/words.js";
import { byColumns, stacked } from "../export/csv.js";
import { groupsFreedom, shortOf } from "../groups/freedom.js";
import { familyOf } from "../lib/capabilities.js";
import { columnOf } from "../lib/columns.js";
import { capitalised, counted, joined, number, percent, prose, withArticle } from "../lib/format.js";
import { isTime, meansOf, timedResponse } from "../lib/times.js";
import { isUnexplained } from "../noise/result.js";
import { neutralOffset } from "../response.js";
import { firth, likelihood, outcome } from "../story/words.js";
import { withinGroups } from "../survival/reference.js";
import { coxSheets } from "../survival/sheets.js";
import { coxMethods, coxOf, findings } from "../survival/words.js";
import { isSmoothing, METHODS, rangeOf, takes, termOf } from "./request.js";

const TOLD = 4;
const TRANSFORMS = ["log", "sqrt", "exp"];
const RULES = new Map([
  ["gcv", "generalised cross-validation"],
  ["loocv", "leave-one-out cross-validation"],
]);

/** @param {State} state */
export const ruleOf = ({ select }) => RULES.get(select ?? "") ?? "restricted maximum likelihood (REML)";

/** The method, with its article. @param {State} state */
export function kindOf(state) {
  const name = METHODS.get(state.method ?? "")?.name.replace(/^(?!B-)./, (letter) => letter.toLowerCase()) ?? "";
  return `${withArticle(name)}${TRANSFORMS.includes(state.method ?? "") ? " curve" : ""}`;
}

/** Where the curve starts and ends, and any extreme between them that the band sets apart from some place on each side.
 * @param {CurveFit} fit @param {string | undefined} x @param {(x: Cell) => string} place @param {Scale} amount
 */
function course(fit, x, place, amount) {
  const [{ curve }, trusted] = [fit, !isUnexplained(fit)];
  const points = curve?.x.flatMap((at, i) =>
    curve.mean[i] === null
      ? []
      : { at, mean: curve.mean[i], low: curve.lower[i] ?? curve.mean[i], high: curve.upper[i] ?? curve.mean[i] },
  );
  if (!curve || !points?.length) return "";
  if (interpolates(fit)) return INTERPOLATES;
  const [first, last] = [points[0], points[points.length - 1]];
  const sorted = points.toSorted((a, b) => a.mean - b.mean);
  const [bottom, top] = [sorted[0], sorted[sorted.length - 1]];
  if (trusted && Math.max(...points.map(({ low }) => low)) <= Math.min(...points.map(({ high }) => high)))
    return `the curve shows no clear change with ${x}: a level line fits within its band.`;
  const told = [first, last, top, bottom].map(({ at, mean }) => ({ x: at, mean }));
  const [start, end, high, low] = heightsOn(curve, told, amount);
  /** @param {typeof top} point */
  const sides = (point) => [points.slice(0, points.indexOf(point)), points.slice(points.indexOf(point) + 1)];
  const turns = [
    sides(top).every((side) => side.some((other) => other.high < top.low)) && `a high of ${high} at ${place(top.at)}`,
    sides(bottom).every((side) => side.some((other) => other.low > bottom.high)) &&
      `a low of ${low} at ${place(bottom.at)}`,
  ].filter((turn) => trusted && turn);
  return `as ${x} goes from ${place(first.at)} to ${place(last.at)}, the curve goes from ${start} to ${end}${turns.length ? `, with ${turns.join(" and ")}` : ""}.`;
}

/** @param {Curves} curves @param {State} state @param {(x: Cell) => string} place @param {Scale} amount */
function courses({ fits }, { x, by, offset, log_offset }, place, amount) {
  const told = fits.slice(0, TOLD).map((fit) => {
    const words = course(fit, x, place, amount);
    return words && (by ? `For ${fit.label}, ${words}` : capitalised(words));
  });
  const perUnit =
    familyOf(fits[0]).contrast === "rate-ratio"
      ? `rates per unit of ${log_offset ? offset : `exp(${offset})`}`
      : `for ${offset} at ${neutralOffset({ log_offset })}`;
  return prose(
    ...told,
    fits.length > TOLD && `These are the first ${TOLD} of ${number(fits.length)} groups.`,
    offset && `Its values are ${perUnit}.`,
  );
}

/** The formula or period, where the name leaves it open. @param {Dataset} dataset @param {State} state */
export function form(dataset, state) {
  if (state.method === "periodic") {
    const column = columnOf(dataset, state.x);
    const unit = isTime(column) ? " seconds" : ({ date: " days", datetime: " seconds" }[String(column?.type)] ?? "");
    return `Its period was ${termOf(dataset, state).period}${unit}.`;
  }
  return (
    TRANSFORMS.includes(state.method ?? "") &&
    `The ${familyOf(state).scale ? "link" : "mean"} was a + b ${state.method}(${state.x}).`
  );
}

/** @param {Curves} curves @param {State} state @param {(x: Cell) => string} place */
function flexibility({ fits: [fit] }, state, place) {
  const df = state.by ? "" : `, giving ${number(fit.df, 3)} effective degrees of freedom with the intercept`;
  if (isSmoothing(state) && state.df)
    return `It had a knot at every distinct value, and its effective degrees of freedom were set to ${state.df}${!state.by && Math.abs(Number(fit.df) / Number(state.df) - 1) > 0.01 ? `, of which it reached ${number(fit.df, 3)}` : ""}.`;
  if (isSmoothing(state))
    return `It had a knot at every distinct value, and its smoothness was chosen by ${ruleOf(state)}${df}.`;
  const knots = fit.terms?.[0].knots ?? [];
  const placed = state.knots
    ? "placed by hand"
    : state.method === "periodic"
      ? "placed automatically"
      : "placed by quantile";
  const own = state.by && !state.knots;
  return prose(
    takes(state, "degree") && `Its degree was ${state.degree || rangeOf(state, "degree").default}.`,
    takes(state, "continuity") && state.continuity && `Its order of continuity at the knots was ${state.continuity}.`,
    takes(state, "knots") &&
      `It had ${counted(knots.length, state.method === "periodic" ? "knot" : "interior knot")}${knots.length ? `, ${placed}${own ? "" : ` (${joined(knots.map(place), 20)})`}` : ""}.`,
    state.method === "natural" &&
      fit.boundary &&
      !state.by &&
      `Its boundary knots were ${joined(fit.boundary.map(place))}.`,
  );
}

/** @param {Dataset} dataset @param {Curves} curves @param {State} state */
function hazards(dataset, { fits }, { by }) {
  const told = fits
    .slice(0, TOLD)
    .map((fit) => prose(by && `Where ${by} is ${fit.label}:`, findings(dataset, /** @type {CoxFit} */ (coxOf(fit)))));
  return prose(...told, fits.length > TOLD && `These are the first ${TOLD} of ${number(fits.length)} groups.`);
}

/** @param {Dataset} dataset @param {Curves} curves @param {State} state @returns {Story} */
export function storyOf(dataset, curves, state) {
  const [[fit], { x, by }] = [curves.fits, state];
  const { place } = placesOn(columnOf(dataset, x));
  const [kind, cox] = [kindOf(state), coxOf(fit)];
  const band = `${percent(fit.coverage)} ${fit.band === "bayesian" ? "Bayesian " : ""}`;
  return {
    model: `${kind} of ${outcome(fit, state)} against ${x}${by ? `, for each ${by}` : ""}`,
    shows: cox
      ? hazards(dataset, curves, state)
      : courses(curves, state, place, meansOf(timedResponse(dataset, state), state)),
    careful: prose(
      cox
        ? "The curve allows for no other predictor: the Additive page does."
        : `The band covers the ${familyOf(fit).mean}, not single rows, and the curve allows for no other column.`,
      cox && by && withinGroups(dataset, state),
      isUnexplained(curves) &&
        `${by ? "Some groups’" : "The"} residuals show a pattern that the band does not allow for, so it cannot tell a real change from chance.`,
    ),
    methods: prose(
      `We modelled ${outcome(fit, state)} as a function of ${x} with ${kind}${by ? `, separately for each level of ${by}` : ""}.`,
      form(dataset, state),
      flexibility(curves, state, place),
      by && (isSmoothing(state) && state.df ? shortOf(curves.fits, state.df) : groupsFreedom(curves.fits)),
      likelihood(fit, state),
      firth(curves.fits, state),
      `Bands are pointwise ${band}confidence intervals${familyOf(fit).scale ? ", computed on the scale of the link" : ""}.`,
      cox && !by && coxMethods(dataset, cox, state),
    ),
  };
}

/** @param {Curve | null} curve @param {string} x */
export const curveSheet = (curve, x) =>
  byColumns([
    [x, curve?.x ?? []],
    ["estimate", curve?.mean],
    ["lower", curve?.lower],
    ["upper", curve?.upper],
    ["se_of_link", curve?.se],
  ]);

/** @param {Curves} curves @param {State} state @returns {Sheets} */
export function sheetsOf({ fits }, { x = "", by }) {
  /** One table for all groups, with the group first. @param {(fit: CurveFit) => Sheet} make */
  const perFit = (make) => () => {
    const parts = fits.map((fit) => ({ labels: [fit.label], sheet: make(fit) }));
    return by ? stacked([by], parts) : parts[0].sheet;
  };
  /** @param {CurveFit} fit */
  const numbers = ({ rows, df, lambda, sigma, deviance, aic }) => [
    ["rows", "df", "lambda", "sigma", "deviance", "aic"],
    [rows.used, df, lambda, sigma, deviance, aic],
  ];
  const cox = coxOf(fits[0]);
  if (cox && !by) return { ...coxSheets(cox), "Key numbers": perFit(numbers) };
  return { Curve: perFit(({ curve }) => curveSheet(curve, x)), "Key numbers": perFit(numbers) };
}
