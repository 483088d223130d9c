// The smoother matrix of the engine's smoothing spline, and the projection that it is compared with.
import { post } from "../../lib/api.js";
import { Cache } from "../../lib/cache.js";
import { computable, fitCurve, fitEach, real } from "../kit/engine.js";
import { curveSample } from "../kit/sample.js";
import { slider } from "../kit/settings.js";
import { identity, orthonormal, times, transposed } from "../maths/matrices.js";
import { unitScaled } from "../maths/vectors.js";

export const ROWS = 60;
export const freedom = slider({ key: "df", label: "Degrees of freedom", min: 3, max: 20, initial: 6 });
/** @type {Cache<{S: Matrix, lambda: number, fit: SplineFit}>} */
const smoothers = new Cache();
/** @type {Cache<Matrix>} */
const projections = new Cache();

/** Column j of S is the fit to a response that is 1 in row j and 0 elsewhere.
 * @param {Sample} sample @param {number} df @param {AbortSignal} signal
 */
export function smootherAt(sample, df, signal) {
  const { x } = sample;
  const make = async () => {
    const fit = await fitCurve("smoothing-spline", sample, x, { df }, signal);
    const [lambda, units] = [Number(fit.lambda), identity(x.length).map((y) => ({ x, y }))];
    /** @type {CurveFit[]} */
    const fits = await fitEach("smoothing-spline", units, { x: "x", lambda, at: { x } }, signal);
    return { S: transposed(fits.map((one) => computable(one).predictions.mean)), lambda, fit };
  };
  return smoothers.get([sample.key, df], make, signal);
}

/** The hat matrix of least squares on a natural spline with so many parameters.
 * @param {Sample} sample @param {number} df @param {AbortSignal} signal
 */
function projectionAt(sample, df, signal) {
  const make = async () => {
    const request = { data: { t: unitScaled(sample.x) }, x: { kind: "natural", column: "t", df: df - 1 } };
    /** @type {BasisMatrix} */
    const { matrix } = await post("basis", request, signal);
    const Q = transposed(orthonormal(transposed(matrix.map((row) => [1, ...row.map(real)]))));
    return Q.map((row) => times(Q, row));
  };
  return projections.get([sample.key, df], make, signal);
}

/** @param {State} state @param {AbortSignal} signal */
export async function matrices(state, signal) {
  const sample = await curveSample(state, { most: ROWS, distinct: true }, signal);
  const limits = { df: sample.x.length - 1, row: sample.x.length };
  const df = Math.min(freedom.read(state), limits.df);
  const [smoother, H] = await Promise.all([smootherAt(sample, df, signal), projectionAt(sample, df, signal)]);
  const capped = df < freedom.read(state) ? ` With so few rows, the df stops at ${df}.` : "";
  return { sample, df, H, limits, note: sample.note + capped, ...smoother };
}
