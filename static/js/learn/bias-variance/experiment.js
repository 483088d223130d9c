// A known curve, samples from it, and the exact behaviour of a smoothing spline on them.
import { Cache } from "../../lib/cache.js";
import { fitCurve, unitVariance } from "../kit/engine.js";
import { Random } from "../maths/random.js";
import { extent, mean, minus, spaced } from "../maths/vectors.js";

export const SHOWN = [5, 9, 15];
/** The x stay put from sample to sample, so bias and variance are those given these x. */
export const x = new Random(3).places(100);
/** @param {number} place */
export const truth = (place) => Math.sin(12 * (place + 0.2)) / (place + 0.2);
const f = x.map(truth);
export const grid = spaced(...extent(x), 121);
// Every fit predicts at the data, for the numbers, and then on the grid, for the picture.
const at = [...x, ...grid];
/** @param {number[]} values */
const atData = (values) => values.slice(0, x.length);
/** @param {number[]} values */
export const onGrid = (values) => values.slice(x.length);

/** @type {Cache<SplineFit>} */
const noiseless = new Cache();
/** @type {Cache<SplineFit>} */
const noisy = new Cache();

/** @param {number} seed */
export function responses(seed) {
  const random = new Random(1001 + seed);
  return f.map((value) => value + random.normal());
}

/** @param {number} seed @param {number} df @param {AbortSignal} signal */
export const fitOf = (seed, df, signal) =>
  noisy.get([seed, df], () => fitCurve("smoothing-spline", { x, y: responses(seed) }, at, { df }, signal), signal);

/** The fit is linear in y, so its average is the fit to f itself, and the frequentist band holds its variance.
 * @param {number} df @param {AbortSignal} signal
 */
export async function exactly(df, signal) {
  const make = () => fitCurve("smoothing-spline", { x, y: f }, at, { df, band: "frequentist" }, signal);
  const fit = await noiseless.get(df, make, signal);
  const [average, variances] = [fit.predictions.mean, unitVariance(fit)];
  const [squaredBias, variance] = [miss(fit), mean(atData(variances))];
  const error = 1 + squaredBias + variance;
  return { average: onGrid(average), variances: onGrid(variances), squaredBias, variance, error };
}

/** One fit's mean squared distance from the truth. @param {SplineFit} fit */
export const miss = (fit) => mean(minus(atData(fit.predictions.mean), f).map((gap) => gap ** 2));
