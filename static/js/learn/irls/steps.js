// IRLS by hand: each step is one weighted Gaussian fit by the engine.
/** @import { Family } from "./families.js" */
import { fitCurve, inTurn } from "../kit/engine.js";
import { extent, largest, mean, minus, spaced, sum } from "../maths/vectors.js";

export const MOST_STEPS = 30;

/** @param {Family} family @param {number[]} y @param {number[]} eta */
function working(family, y, eta) {
  const mu = y.map((_, i) => family.mean(eta[i]));
  // The engine's floor: it keeps z finite where a row is all but certain, and does not move the optimum.
  const w = mu.map((one, i) => Math.max(family.variance(one), 1e-8 * Math.abs(y[i] - one) + 1e-60));
  return { w, z: y.map((value, i) => eta[i] + (value - mu[i]) / w[i]) };
}

/** Runs as many steps as the engine's own fit took, from the same flat start.
 * @param {Sample} sample @param {Family} family @param {number} df @param {Work} job
 */
export async function iterate(sample, family, df, job) {
  const { x, y } = sample;
  const grid = spaced(...extent(x), 151);
  // A link is held at the rows first, and then on the grid.
  const at = [...x, ...grid];
  /** @param {Payload} options @param {{x: number[], y: number[], w?: number[]}} rows */
  const fit = (options, rows = sample) => fitCurve("smoothing-spline", rows, at, options, job.signal);
  const { lambda } = await fit({ family: family.name, df });
  const smoothness = lambda === null ? { df: 2 } : { lambda };
  // The search for a df starts each fit from the last; one at a given λ starts flat, as this loop does.
  const target = await fit({ family: family.name, ...smoothness });
  const halvings = target.iterations?.halvings.slice(0, MOST_STEPS) ?? [];

  let eta = at.map(() => family.link(mean(y)));
  const steps = await inTurn(halvings, job, async (halved) => {
    const before = eta;
    const { w, z } = working(family, y, before);
    const proposed = (await fit(smoothness, { x, y: z, w })).predictions.link;
    eta = before.map((old, i) => old + (proposed[i] - old) / 2 ** halved);
    return {
      w,
      z,
      halved,
      before: before.slice(x.length),
      after: eta.slice(x.length),
      change: largest(minus(eta, before).slice(0, x.length)),
      distance: largest(minus(eta, target.predictions.link)),
      deviance: sum(y.map((value, i) => family.deviance(value, family.mean(eta[i])))),
    };
  });
  return { grid, steps, target, goal: target.predictions.link.slice(x.length) };
}

/** @typedef {Awaited<ReturnType<typeof iterate>>} Run */
