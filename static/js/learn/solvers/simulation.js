// Regressions with known coefficients, on which a fit's prediction error can be worked out exactly.
import { fitEach, real } from "../kit/engine.js";
import { transposed } from "../maths/matrices.js";
import { Random } from "../maths/random.js";
import { dot, indices, spaced, sum } from "../maths/vectors.js";

const COLUMNS = indices(12);
const SIGNAL = 2;
const LAMBDAS = spaced(Math.log(3), Math.log(0.002), 16).map(Math.exp);

/** @type {Record<string, (j: number) => number>} */
const SHAPES = { sparse: (j) => Number(j < 2), fading: (j) => 0.6 ** j, dense: () => 1 };

/** Scaled so that every truth explains the same variance. @param {string} shape */
export function coefficients(shape) {
  const sizes = COLUMNS.map(SHAPES[shape]);
  return sizes.map((size) => size * Math.sqrt(SIGNAL / dot(sizes, sizes)));
}

/** A larger sample of the same seed begins with the smaller one's rows.
 * @param {number[]} beta @param {number} rows @param {number} seed
 */
function tableOf(beta, rows, seed) {
  const random = new Random(seed);
  // Four decimals keep the request small.
  const draw = () => Math.round(1e4 * random.normal()) / 1e4;
  const drawn = indices(rows).map(() => ({ x: COLUMNS.map(draw), noise: draw() }));
  const columns = transposed(drawn.map(({ x }) => x)).map((column, j) => [`x${j}`, column]);
  return { ...Object.fromEntries(columns), y: drawn.map(({ x, noise }) => dot(x, beta) + noise) };
}

/** For each sample, the expected squared error on a new row, less the noise. λ is chosen by cross-validation.
 * @param {{beta: number[], seed: number, repeats: number, rows: number, q: number}} trial @param {AbortSignal} signal
 */
export async function excessErrors({ beta, seed, repeats, rows, q }, signal) {
  const tables = indices(repeats).map((repeat) => tableOf(beta, rows, 100 * seed + repeat));
  const options = { penalty: { kind: "lq", q }, lambdas: LAMBDAS, cv: { folds: 5 }, select: "cv-min" };
  /** @type {PathFit[]} */
  const fits = await fitEach("path", tables, options, signal);
  return fits.map(
    ({ chosen }) =>
      real(chosen.intercept) ** 2 + sum(beta.map((b, j) => (real(chosen.coefficients[`x${j}`]) - b) ** 2)),
  );
}
