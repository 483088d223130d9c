// The lesson's settings, and each sample's fits with the textbook's band and with the mended one.
import { Cache } from "../../lib/cache.js";
import { capabilities, loadCapabilities } from "../../lib/capabilities.js";
import { fitEach, real } from "../kit/engine.js";
import { menu, slider } from "../kit/settings.js";
import { KINDS, sampleOf, times } from "./samples.js";

export const kind = menu(
  { key: "kind", label: "Noise" },
  Object.entries(KINDS).map(([key, { name }]) => [key, name]),
);
export const strength = slider({
  key: "strength",
  label: "Strength",
  min: 0,
  max: 4,
  initial: 3,
  text: (i) => ["None", "Slight", "Moderate", "Strong", "Severe"][i],
});

/** By the value of the request's `noise`. */
export const BANDS = [
  { noise: "plain", name: "The textbook’s band", ink: 1 },
  { noise: "auto", name: "The mended band", ink: 0 },
];

/** @typedef {{mean: number[], lower: number[], upper: number[], holds: boolean[], df: Value, noise: NoiseUsed}} Verdict */

/** @param {State} state */
export async function trialOf(state) {
  await loadCapabilities();
  const own = KINDS[kind.read(state)];
  const counting = Object.entries(capabilities.families).find(([, one]) => !one.has_scale && !one.binary)?.[0];
  return { ...own, strength: own.strengths[strength.read(state)], family: own.counts ? counting : undefined };
}

/** @typedef {Awaited<ReturnType<typeof trialOf>>} Trial */

/** @param {Trial} trial @param {CurveFit} fit @returns {Verdict} */
function judged({ truth }, { predictions, df, noise }) {
  const [mean, lower, upper] = [predictions?.mean, predictions?.lower, predictions?.upper].map((one = []) =>
    (one ?? []).map(real),
  );
  return { mean, lower, upper, df, noise, holds: times.map((x, i) => lower[i] <= truth(x) && truth(x) <= upper[i]) };
}

/** @type {Cache<Verdict[]>} */
const cache = new Cache();

/** For each of `BANDS`, a verdict on each sample. @param {Trial} trial @param {number[]} seeds @param {AbortSignal} signal */
export function verdictsOf(trial, seeds, signal) {
  /** @param {string} noise */
  async function fitted(noise) {
    const tables = seeds.map((seed) => sampleOf(trial, trial.strength, seed));
    const options = { x: "x", family: trial.family, at: { x: times }, noise };
    /** @type {CurveFit[]} */
    const fits = await fitEach("smoothing-spline", tables, options, signal);
    return fits.map((fit) => judged(trial, fit));
  }
  return Promise.all(
    BANDS.map(({ noise }) => cache.get([trial.name, trial.strength, seeds, noise], () => fitted(noise), signal)),
  );
}

/** @param {number} share */
export const wholePercent = (share) => `${Math.round(100 * share)}%`;
