// A known curve, samples from it, and the exact behaviour of a smoothing spline on them.
/** @import { SplineFit } from "../types.js" */
import { Cache } from "../kit/cache.js";
import { fitCurve, unitVariance } from "../kit/engine.js";
import { Random } from "../maths/random.js";
import { dot, mean, minus } from "../maths/vectors.js";

export const SHOWN = [5, 9, 15];
/** The x stay put from sample to sample, so bias and variance are those given these x. */
export const x = new Random(3).places(100);
/** @param {number} place */
export const truth = (place) => Math.sin(12 * (place + 0.2)) / (place + 0.2);
const f = x.map(truth);

/** @type {Cache<SplineFit>} */
const noiseless = new Cache();
/** @type {Cache<SplineFit>} */
const noisy = new Cache();

/** @param {number} seed */
export function responses(seed) {
  const random = new Random(1000 + seed);
  return f.map((value) => value + random.normal());
}

/** @param {number} seed @param {number} df @param {AbortSignal} signal */
export const fitOf = (seed, df, signal) =>
  noisy.get([seed, df], () => fitCurve("smoothing-spline", { x, y: responses(seed) }, x, { df }, signal), signal);

/** The fit is linear in y, so its average is the fit to f itself, and the frequentist band holds its variance.
 * @param {number} df @param {AbortSignal} signal
 */
export async function exactly(df, signal) {
  const make = () => fitCurve("smoothing-spline", { x, y: f }, x, { df, band: "frequentist" }, signal);
  const fit = await noiseless.get(df, make, signal);
  const [average, variances] = [fit.predictions.mean, unitVariance(fit)];
  const bias = minus(average, f);
  const [squaredBias, variance] = [dot(bias, bias) / x.length, mean(variances)];
  return { average, variances, squaredBias, variance, error: 1 + squaredBias + variance };
}

/** One fit's mean squared distance from the truth. @param {SplineFit} fit */
export const miss = (fit) => mean(minus(fit.predictions.mean, f).map((gap) => gap ** 2));
