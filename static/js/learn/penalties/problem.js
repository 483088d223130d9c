// Tiny regressions whose least-squares solution and correlation are chosen in advance.
import { fitEach } from "../kit/engine.js";
import { transposed } from "../maths/matrices.js";
import { dot, indices, minus } from "../maths/vectors.js";

// Four patterns of ±1 over eight rows, each with mean 0 and variance 1, and uncorrelated with the others.
const [A, B, C] = [1, 2, 4].map((bit) => indices(8).map((row) => (row & bit ? -1 : 1)));
const NOISE = A.map((value, i) => value * B[i]);

/** Least squares gives exactly z. Only the first two columns are correlated. @param {number[]} z @param {number} rho */
function tableFor(z, rho) {
  const columns = [A, A.map((value, i) => rho * value + Math.sqrt(1 - rho ** 2) * B[i]), C].slice(0, z.length);
  const y = transposed(columns).map((row, i) => dot(row, z) + NOISE[i]);
  return { ...Object.fromEntries(columns.map((column, j) => [`b${j + 1}`, column])), y };
}

/** By how much the loss at b exceeds that of least squares. @param {number[]} b @param {number[]} z @param {number} rho */
export function excessLoss(b, z, rho) {
  const gap = minus(b, z);
  return dot(gap, gap) / 2 + rho * gap[0] * gap[1];
}

/** The engine's coefficients: for each least-squares solution, one list at each λ.
 * @param {number[][]} solutions @param {number} rho @param {Penalty} penalty @param {number[]} lambdas
 * @param {AbortSignal} signal
 */
export async function penalised(solutions, rho, penalty, lambdas, signal) {
  const options = { penalty: penalty.request, lambdas, standardize: false };
  // The engine refuses a response that no column explains. No penalty would move its zeros anyway.
  const sent = solutions.filter((z) => z.some(Boolean));
  const tables = sent.map((z) => tableFor(z, rho));
  /** @type {PathFit[]} */
  const fits = sent.length ? await fitEach("path", tables, options, signal) : [];
  return solutions.map((z) => {
    const paths = fits[sent.indexOf(z)]?.coefficients ?? {};
    return lambdas.map((_, k) => z.map((_, j) => paths[`b${j + 1}`]?.[k] ?? 0));
  });
}
