// Five solvers' progress on one lasso problem.
import { isNumber } from "../../lib/columns.js";
import { number } from "../../lib/format.js";
import { compute } from "../../lib/jobs.js";
import { real } from "../kit/engine.js";
import { sum } from "../maths/vectors.js";

const MOST_COLUMNS = 30;
const TRACED = [
  { solver: "lars", name: "LARS", move: "Goes to the next corner" },
  { solver: "coordinate-descent", name: "Coordinate descent", move: "Sweeps the columns" },
  { solver: "ista", name: "ISTA", move: "Steps, then thresholds" },
  { solver: "fista", name: "FISTA", move: "Does the same, with momentum" },
];

/** @typedef {{name: string, move: string, iterations: number[], objective: number[]}} Runner `move` is what one iteration does. */

/** @param {Dataset} dataset @param {Column} y */
export function problemOf(dataset, y) {
  const usable = dataset.columns.filter(
    (column) => column !== y && isNumber(column) && column.min !== column.max && column.missing <= 0.3 * dataset.rows,
  );
  if (usable.length < 2) {
    throw new Error(
      `A race needs two columns of numbers besides ${y.name}. Choose another dataset than ${dataset.name}.`,
    );
  }
  const x = usable.slice(0, MOST_COLUMNS).map(({ name }) => name);
  const which = x.length < usable.length ? `the first ${x.length} of ${number(usable.length)}` : x.length;
  return { request: { data: dataset.id, y: y.name, x }, columns: `${which} columns of numbers` };
}

/** The coefficients of the scaled columns, along a path. @param {PathFit} path */
export const scaledPaths = (path) =>
  Object.entries(path.coefficients).map(([name, values]) => ({
    name,
    b: values.map((one) => real(one) * real(path.scales[name])),
  }));

/** The last listed fit that the solver passes on its way down to λ. @param {PathFit} path @param {number} lambda */
function lastFit({ lambdas }, lambda) {
  const reached = lambdas.findIndex((one) => real(one) <= lambda);
  return reached < 0 ? lambdas.length - 1 : reached;
}

/** The API lists only some of its steps, so they are counted from how far the coefficients moved in between.
 * @param {PathFit} path @param {number} step @param {number} lambda @returns {Runner}
 */
function stagewiseRunner(path, step, lambda) {
  const [columns, listed] = [scaledPaths(path), path.bounds.slice(0, lastFit(path, lambda) + 1)];
  let steps = 0;
  return {
    name: "Stagewise",
    move: "Moves one coefficient by ε",
    iterations: listed.map((_, i) => {
      steps += i && Math.round(sum(columns.map(({ b }) => Math.abs(b[i] - b[i - 1]))) / step);
      return steps;
    }),
    objective: listed.map((bound, i) => real(path.deviance[i]) / (2 * path.rows.used) + lambda * real(bound)),
  };
}

/** λ and stagewise's step are given as shares of the λ at which the first column enters.
 * @param {object} request @param {{lambda: number, step: number}} shares @param {AbortSignal} signal
 */
export async function run(request, shares, signal) {
  /** @type {PathFit} */
  const lars = await compute("fits/lars", { ...request, df: 1 }, signal);
  const [lambda, step] = [shares.lambda, shares.step].map((share) => share * real(lars.lambda_max));
  /** @type {PathFit[]} */
  const [lasso, stagewise] = await Promise.all([
    compute("fits/path", { ...request, lambda, lambdas: [lambda], trace: true }, signal),
    compute("fits/lars", { ...request, lambda, variant: "stagewise", step }, signal),
  ]);
  /** @type {Runner[]} */
  const traced = TRACED.flatMap((entry) => {
    const trace = lasso.traces?.find(({ solver }) => solver === entry.solver);
    return trace ? { ...trace, ...entry, objective: trace.objective.map(real) } : [];
  });
  const optimum = real(lasso.chosen.deviance) / (2 * lasso.rows.used) + lambda * real(lasso.chosen.bound);
  return { lambda, optimum, lasso, lars, stagewise, runners: [...traced, stagewiseRunner(stagewise, step, lambda)] };
}
