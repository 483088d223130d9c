// The shapes of request that several lessons send. They teach the textbook's model, unless their options name another.
import { compute } from "../../lib/jobs.js";

/** The API writes null for a number that is not finite, which arithmetic would take for 0. @param {Value | undefined} value */
export const real = (value) => value ?? Number.NaN;

/** @param {CurveFit} fit @returns {SplineFit} */
export function computable(fit) {
  const { mean = [], link = [], se } = fit.predictions ?? {};
  return { ...fit, predictions: { mean: mean.map(real), link: link.map(real), se: se?.map(real) ?? [] } };
}

/** Fits y on x, and predicts at new x.
 * @param {string} method @param {{x: number[], y: number[], w?: number[]}} rows @param {number[]} at
 * @param {Payload} options @param {AbortSignal} signal @returns {Promise<SplineFit>}
 */
export const fitCurve = (method, { x, y, w }, at, options, signal) =>
  compute(
    `fits/${method}`,
    { data: { x, y, w }, x: "x", y: "y", weights: w && "w", at: { x: at }, noise: "plain", ...options },
    signal,
  ).then(computable);

/** One fit for each table, all in one request. Every table has the same columns, among them `y`.
 * @template Fit
 * @param {string} method @param {Record<string, number[]>[]} tables @param {Payload} options @param {AbortSignal} signal
 * @returns {Promise<Fit[]>}
 */
export async function fitEach(method, tables, options, signal) {
  const stacked = Object.keys(tables[0]).map((name) => [name, tables.flatMap((table) => table[name])]);
  const data = { ...Object.fromEntries(stacked), table: tables.flatMap(({ y }, i) => y.map(() => i)) };
  /** @type {{groups: {fit?: Fit, error?: Problem}[]}} */
  const { groups } = await compute(
    `fits/${method}/grouped`,
    { data, y: "y", by: "table", noise: "plain", ...options },
    signal,
  );
  return groups.map(({ fit, error }) => {
    if (!fit) throw new Error(error?.detail);
    return fit;
  });
}

/** Works through the items one at a time, and reports progress.
 * @template Item, Result
 * @param {Item[]} items @param {Work} job @param {(item: Item) => Promise<Result>} work
 */
export async function inTurn(items, job, work) {
  /** @type {Result[]} */
  const results = [];
  for (const item of items) {
    job.signal.throwIfAborted();
    job.progress(results.length, items.length);
    results.push(await work(item));
  }
  return results;
}

/** A linear smoother's variance at each predicted x, in units of σ². @param {SplineFit} fit */
export const unitVariance = (fit) => fit.predictions.se.map((se) => (se / real(fit.sigma)) ** 2);
