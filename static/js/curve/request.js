// From the curve page's state to its requests, and from their replies to one shape.

import { capabilities } from "../lib/capabilities.js";
import { columnOf, likelyPeriod } from "../lib/columns.js";
import { compute } from "../lib/jobs.js";
import { isTime, secondsOf } from "../lib/times.js";
import { numeric, responseRequest } from "../response.js";
import { referenceOf } from "../survival/reference.js";

/** Each method's name, and the settings of its term. The one with no key is the smoothing spline.
 * @type {Map<string, {name: string, takes: string[]}>}
 */
export const METHODS = new Map([
  ["", { name: "Smoothing spline", takes: [] }],
  ["natural", { name: "Natural cubic spline", takes: ["preset", "knots", "boundary"] }],
  ["periodic", { name: "Periodic spline", takes: ["period", "knots"] }],
  ["bspline", { name: "B-spline", takes: ["degree", "knots"] }],
  ["truncated-power", { name: "Truncated power spline", takes: ["degree", "knots"] }],
  ["piecewise", { name: "Piecewise polynomial", takes: ["degree", "continuity", "knots"] }],
  ["polynomial", { name: "Polynomial", takes: ["degree"] }],
  ["log", { name: "Logarithm", takes: [] }],
  ["sqrt", { name: "Square root", takes: [] }],
  ["exp", { name: "Exponential", takes: [] }],
]);

/** Restricted cubic splines, with their knots at the percentiles that medical papers use.
 * @type {Options}
 */
export const PRESETS = [
  ["", "No preset"],
  ["rcs-3", "Restricted cubic, 3 knots"],
  ["rcs-4", "Restricted cubic, 4 knots"],
  ["rcs-5", "Restricted cubic, 5 knots"],
];

/** @param {State} state */
export const isSmoothing = (state) => !state.method;

/** @param {State} state */
export const fitterOf = (state) => (isSmoothing(state) ? "smoothing-spline" : "regression-spline");

/** Of a regression spline's term. @param {State} state @param {string} key */
export const rangeOf = (state, key) => capabilities.terms[state.method ?? ""]?.[key];

/** @param {State} state @param {string} setting */
export const takes = (state, setting) => METHODS.get(state.method ?? "")?.takes.includes(setting) ?? false;

/** @param {Dataset} dataset @param {State} state @param {string} knots */
function typedKnots(dataset, { x }, knots) {
  if (knots.trim().toLowerCase() === "none") return [];
  const column = columnOf(dataset, x);
  const [numbers, read] = [column?.type === "number", isTime(column) ? secondsOf : Number];
  const words = knots
    .split(numbers && !isTime(column) ? /[\s,;]+/ : /[,;]/)
    .map((word) => word.trim())
    .filter(Boolean);
  const wrong = words.find((word) => numbers && !Number.isFinite(read(word)));
  if (wrong)
    throw new Error(`The knot '${wrong}' is not a ${column?.shown_as ?? "number"}. Separate knots with commas.`);
  return numbers ? words.map((word) => read(word)) : words;
}

/** A regression spline's term. @param {Dataset} dataset @param {State} state */
export function termOf(dataset, state) {
  /** @type {Payload} */
  const term = { column: state.x, kind: state.method };
  for (const setting of ["degree", "continuity"]) if (takes(state, setting)) term[setting] = numeric(state[setting]);
  if (takes(state, "period")) term.period = numeric(state.period) ?? likelyPeriod(columnOf(dataset, state.x));
  if (takes(state, "preset") && state.preset) return { ...term, preset: state.preset };
  if (takes(state, "boundary") && state.boundary) term.boundary = typedKnots(dataset, state, state.boundary);
  if (!takes(state, "knots")) return term;
  return state.knots
    ? { ...term, knots: typedKnots(dataset, state, state.knots) }
    : { ...term, df: numeric(state.term_df) };
}

/** @param {Dataset} dataset @param {State} state @returns {Payload} */
function bodyOf(dataset, state) {
  const logs = ["x", "y"].filter(
    (axis) => state[`log_${axis}`] && (axis === "y" || columnOf(dataset, state.x)?.type === "number"),
  );
  const shown = { coverage: numeric(state.coverage), log_axes: logs.length ? logs : undefined };
  const shared = { ...responseRequest(dataset, state), by: state.by || undefined, ...shown };
  if (!state.x) throw new Error("Choose a column of numbers or dates as x. For labels alone, use the Path page.");
  if (!isSmoothing(state))
    return { ...shared, x: termOf(dataset, state), reference: referenceOf(dataset, state, [state.x]) };
  const smoothness = state.df ? { df: Number(state.df) } : { select: state.select || "reml" };
  return { ...shared, x: state.x, ...smoothness, band: state.band || undefined, derivative: numeric(state.derivative) };
}

/** @param {Dataset} dataset @param {State} state @returns {Call} */
export const requestOf = (dataset, state) => ({
  route: `fits/${fitterOf(state)}${state.by ? "/grouped" : ""}`,
  body: bodyOf(dataset, state),
});

/** A group's warnings say whose they are. @param {{label?: string, warnings: Caution[]}} fit */
export const labelledWarnings = ({ label, warnings }) =>
  warnings.map(({ code, message }) => ({ code, message: label ? `${label}: ${message}` : message }));

/** @param {Grouped} reply @returns {Curves} */
function ungrouped({ groups, ...reply }) {
  const fits = groups.flatMap(({ level, fit }) => (fit ? [{ ...fit, label: String(level) }] : []));
  /** @type {Caution[]} */
  const failures = groups.flatMap(({ level, error }) =>
    error ? [{ code: "group-not-fitted", message: `${level}: ${error.detail}` }] : [],
  );
  if (!fits.length) throw new Error(`No group could be fitted. ${failures[0].message}`);
  return { ...reply, fits, warnings: [...failures, ...reply.warnings, ...fits.flatMap(labelledWarnings)] };
}

/** @param {CurveFit | Grouped} reply @returns {Curves} */
export const curvesOf = (reply) =>
  "groups" in reply ? ungrouped(reply) : { ...reply, fits: [{ ...reply, label: "" }] };

/** @param {Call} call @param {Payload} more @param {AbortSignal} signal */
export const fitCurves = async ({ route, body }, more, signal) =>
  curvesOf(await compute(route, { ...body, ...more }, signal));
