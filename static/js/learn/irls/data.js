// Rows with a two-valued or a count response.
/** @import { Family } from "./families.js" */
import { isNumber, isTwoValued, outcomes } from "../../lib/columns.js";
import { readSample } from "../kit/sample.js";
import { Source } from "../kit/source.js";
import { Random } from "../maths/random.js";
import { BINOMIAL, POISSON } from "./families.js";

export const source = new Source({
  simulated: [
    ["events", "Simulated events"],
    ["counts", "Simulated counts"],
  ],
  initial: "events",
  isResponse: (column) => isTwoValued(column) || (isNumber(column) && Number(column.min) >= 0),
  prefers: isTwoValued,
  needs: "a response with two values or with counts, and a column of numbers or dates with at least 10 values",
  curve: true,
});

/** @param {string} key @param {Family} family @param {string} note @param {(x: number, random: Random) => number} draw */
function simulated(key, family, note, draw) {
  const random = new Random(11);
  const x = random.places(150);
  return { sample: { key, x, y: x.map((place) => draw(place, random)), xName: "x", yName: "y", note }, family };
}

/** @param {State} state @param {AbortSignal} signal @returns {Promise<{sample: Sample, family: Family}>} */
export async function dataOf(state, signal) {
  const id = source.id(state);
  if (id === "events") {
    const note = "Uses 150 simulated rows whose log odds are 3 sin 7x.";
    return simulated(id, BINOMIAL, note, (x, random) => Number(random.uniform() < BINOMIAL.mean(3 * Math.sin(7 * x))));
  }
  if (id === "counts") {
    const note = "Uses 150 simulated Poisson counts whose log mean is 1 + 1.5 sin 7x.";
    return simulated(id, POISSON, note, (x, random) => random.poisson(Math.exp(1 + 1.5 * Math.sin(7 * x))));
  }
  const chosen = await source.read(state);
  const event = outcomes(chosen.y).at(1);
  const sample = await readSample(chosen, { most: 600, event }, signal);
  if (event === undefined) {
    return { sample: { ...sample, note: `${sample.note} ${sample.yName} is fitted as a count.` }, family: POISSON };
  }
  return { sample: { ...sample, yName: `${sample.yName} is ${event}` }, family: BINOMIAL };
}
