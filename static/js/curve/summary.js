// A curve fit in words and numbers.

import { parameterNumbers, scaleNumbers } from "../family/choice.js";
import { isCensored } from "../family/follow-up.js";
import { familyOf } from "../lib/capabilities.js";
import { el } from "../lib/dom.js";
import { counted, number, percent, prose } from "../lib/format.js";
import { linesCaption } from "../noise/lines.js";
import { responseName } from "../story/words.js";
import { coxNumbers, coxOf } from "../survival/words.js";
import { numeric, table } from "../ui/table.js";
import { METHODS } from "./request.js";

const LISTED = 200;

/** @param {Attributes} shape */
const isKnot = ({ name }) => name === "knot";

/** @param {Curves} curves @param {State} state */
export function titleOf({ fits: [fit] }, state) {
  const { x, y, by } = state;
  if (isCensored(state)) return `Hazard ratio by ${x}${by ? `, within each ${by}` : ""}`;
  const response = fit.event == null ? responseName(state) : `Probability that ${y} is ${fit.event},`;
  return `${response} against ${x}${by ? `, for each ${by}` : ""}`;
}

/** @param {Curves} curves @param {State} state */
export function captionOf({ fits, figures }, state) {
  const [fit] = fits;
  const { data = [], layout = {} } = figures?.curve ?? {};
  const { density, points_off_axis } = layout.meta ?? {};
  /** @param {string} role */
  const drawn = (role) => data.filter(({ meta }) => meta.role === role).length;
  const kind = fit.band === "bayesian" ? " Bayesian" : fit.band ? " frequentist" : "";
  return prose(
    `${METHODS.get(state.method ?? "")?.name}.`,
    drawn("band")
      ? `The ${percent(fit.coverage)}${kind} band covers the ${familyOf(fit).mean} at each x on its own, not new observations.`
      : "Bands are left out for so many groups.",
    isCensored(state) && "It closes at the reference, where the ratio is 1.",
    (isCensored(state) ? layout.shapes?.some(isKnot) : layout.shapes?.length) && "Dotted lines are knots.",
    linesCaption(figures?.curve, state),
    state.offset && !isCensored(state) && "The curve and the points are shown at an offset of 0.",
    drawn("curve") < fits.length && `Only the first ${drawn("curve")} of ${number(fits.length)} groups are drawn.`,
    density && "Shading shows where the rows crowd, and dots are those that stand apart.",
    points_off_axis && `A log axis cannot show ${counted(points_off_axis, "point")} at 0 or less; the fit uses them.`,
  );
}

/** @param {CurveFit} fit @returns {KeyNumbers} */
function numbersOf(fit) {
  const [{ df, lambda, sigma, deviance, aic, rows }, cox] = [fit, coxOf(fit)];
  if (cox) return coxNumbers(cox);
  /** @param {string} name @param {Value | undefined} value @returns {KeyNumbers} */
  const some = (name, value) =>
    value === undefined ? [] : [[name, name === "λ" && value === null ? "∞" : number(value)]];
  return [
    ...some("df", df),
    ...some("λ", lambda),
    ...scaleNumbers(fit, sigma),
    ...parameterNumbers(fit),
    ...some("Deviance", sigma === 0 ? 0 : deviance),
    ...some("AIC", aic),
    ...some("Rows used", rows.used),
  ];
}

/** @param {Curves} curves @param {State} state @returns {KeyNumbers} */
export function keyNumbers({ fits, rows }, { by }) {
  if (!by) return numbersOf(fits[0]);
  return [
    ["Groups", number(fits.length)],
    ["Total df", number(fits.reduce((sum, { df }) => sum + (df ?? 0), 0))],
    ["Rows used", number(rows.used)],
  ];
}

/** @param {Curves} curves @param {string} by */
export function groupTable({ fits }, by) {
  const listed = fits.slice(0, LISTED).map((fit) => ({ label: fit.label, numbers: new Map(numbersOf(fit)) }));
  const names = [...new Set(listed.flatMap(({ numbers }) => [...numbers.keys()]))];
  const rows = listed.map(({ label, numbers }) => [label, ...names.map((name) => numbers.get(name) ?? null)]);
  const heading = { title: by, note: fits.length > LISTED ? `the first ${LISTED}` : "" };
  return table("Each group’s fit", [heading, ...numeric(...names)], rows);
}

/** The IRLS traces of a logistic or Poisson fit. @param {Curves} curves @param {State} state */
export function iterationDetails({ fits }, { by }) {
  const traces = fits
    .slice(0, LISTED)
    .flatMap(({ label, iterations }) => (iterations ? [{ label, ...iterations }] : []));
  if (!traces.length) return [];
  const rows = traces.flatMap(({ label, deviance, objective, halvings, change }) =>
    deviance.map((value, i) => [
      by ? `${label}: ${i + 1}` : String(i + 1),
      number(value, 8),
      number(objective[i], 8),
      number(change[i]),
      String(halvings[i]),
    ]),
  );
  const outcome = traces.every(({ converged }) => converged) ? "converged in" : "had not converged after";
  const steps = counted(Math.max(...traces.map(({ deviance }) => deviance.length)), "iteration");
  return [
    el("summary", {}, `${isCensored(fits[0]) ? "Newton’s method" : "IRLS"} ${outcome} ${by ? "at most " : ""}${steps}`),
    table("Iterations", ["Iteration", ...numeric("Deviance", "With penalty", "Largest change", "Halvings")], rows),
  ];
}
