import { stepsOf } from "../answers/steps.js";
import { isCensored } from "../family/follow-up.js";
import { allows, familyOf } from "../lib/capabilities.js";
import { columnOf, isAxis, isTwoValued } from "../lib/columns.js";
import { numeric, responseRequest } from "../response.js";
import { referenceOf } from "../survival/reference.js";
import { columnsOf, specsOf, termsOf } from "./terms.js";

/** The model's columns: those that a curve can run along, and those that make groups. @param {Dataset} dataset @param {Term[]} terms */
export function partsOf(dataset, terms) {
  const labels = terms.map((term) => (term.kind === "category" ? term.column : term.by));
  // A curve is the population's, so the levels of a random term are neither.
  const names = [...new Set(terms.filter(({ kind }) => kind !== "random").flatMap(columnsOf))];
  const axes = names.filter((name) => {
    const column = columnOf(dataset, name);
    return column && isAxis(column) && !labels.includes(name);
  });
  return { axes, categories: names.filter((name) => !axes.includes(name)) };
}

/** A setting that the family cannot take waits for one that can. @param {State} state */
export const stepwiseOf = (state) => allows("additive", state, "stepwise") && state.stepwise;

/** Among straight lines the server takes the first, which may be a yes or no, and so make a poor curve of ratios.
 * @param {Dataset} dataset @param {State} state @param {string[]} axes
 */
function firstMeasurement(dataset, state, axes) {
  const straight = termsOf(state).every(({ kind }) => ["linear", "category", "random"].includes(kind));
  if (!isCensored(state) || !straight || stepwiseOf(state)) return undefined;
  return axes.find((name) => !isTwoValued(columnOf(dataset, name)));
}

/** @param {Dataset} dataset @param {State} state @returns {Call} */
export function requestOf(dataset, state) {
  const [response, terms] = [responseRequest(dataset, state), termsOf(state)];
  if (!terms.length) throw new Error("Add at least one term.");
  const { axes } = partsOf(dataset, terms);
  const along = axes.find((name) => name === state.along) ?? firstMeasurement(dataset, state, axes);
  const body = {
    ...response,
    x: specsOf(terms),
    along,
    reference: referenceOf(dataset, state, along ? [along] : axes),
    ratio_steps: familyOf(state).contrast === "difference" ? undefined : stepsOf(state, axes),
    coverage: numeric(state.coverage),
    stepwise: stepwiseOf(state) ? { direction: state.stepwise, select: state.select || undefined } : undefined,
  };
  return { route: "fits/additive", body };
}
