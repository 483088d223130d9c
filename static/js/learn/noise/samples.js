// One known curve, under four kinds of noise.
import { Random } from "../maths/random.js";
import { indices, spaced } from "../maths/vectors.js";

const ROWS = 120;
const [SUBJECTS, VISITS] = [24, 5];
export const times = indices(ROWS).map((i) => i + 1);

/**
 * @typedef {{x: number[], y: number[], subject?: number[]}} Rows
 * @typedef {object} Kind
 * @property {string} name
 * @property {boolean} [counts]
 * @property {(time: number) => number} truth
 * @property {number[]} strengths From slight to severe.
 * @property {(strength: number) => string} text
 * @property {(random: Random, strength: number) => Rows} draw
 */

/** @param {number} time */
const wave = (time) => Math.sin((2 * Math.PI * time) / ROWS);
/** @param {number} time */
const rate = (time) => 10 * Math.exp(0.6 * wave(time));

/** @type {Kind["draw"]} */
function series(random, rho) {
  let error = random.normal();
  const y = times.map((time) => {
    error = rho * error + Math.sqrt(1 - rho ** 2) * random.normal();
    return wave(time) + 0.5 * error;
  });
  return { x: times, y };
}

/** Each rate has a log-normal factor with a mean of 1, which multiplies the count's variance by `dispersion`.
 * @type {Kind["draw"]}
 */
function clumps(random, dispersion) {
  const y = times.map((time) => {
    const variance = Math.log(1 + (dispersion - 1) / rate(time));
    return random.poisson(rate(time) * Math.exp(Math.sqrt(variance) * random.normal() - variance / 2));
  });
  return { x: times, y };
}

/** @type {Kind["draw"]} */
const fan = (random, ratio) => ({
  x: times,
  y: times.map((time) => wave(time) + ratio ** (time / ROWS - 1) * random.normal()),
});

/** Each subject has one x, and is measured several times. @type {Kind["draw"]} */
function subjects(random, share) {
  const levels = indices(SUBJECTS).map(() => Math.sqrt(share) * random.normal());
  const [places, rows] = [spaced(1, ROWS, SUBJECTS), indices(SUBJECTS * VISITS)];
  // As in a trial, a subject's number says nothing of its x.
  const [x, subject] = [rows.map((i) => places[i % SUBJECTS]), rows.map((i) => (7 * i) % SUBJECTS)];
  const y = x.map((place, i) => wave(place) + 0.5 * (levels[subject[i]] + Math.sqrt(1 - share) * random.normal()));
  return { x, y, subject };
}

/** @type {Record<string, Kind>} */
export const KINDS = {
  series: {
    name: "Neighbours move together",
    truth: wave,
    strengths: [0, 0.3, 0.5, 0.7, 0.85],
    text: (rho) => `correlation ${rho}`,
    draw: series,
  },
  clumps: {
    name: "Counts come in clumps",
    counts: true,
    truth: rate,
    strengths: [1, 2, 3, 5, 8],
    text: (dispersion) => `dispersion ${dispersion}`,
    draw: clumps,
  },
  fan: {
    name: "The spread fans out",
    truth: wave,
    strengths: [1, 2, 5, 10, 20],
    text: (ratio) => `spreads 1 to ${ratio}`,
    draw: fan,
  },
  subjects: {
    name: "Subjects are measured again",
    truth: wave,
    strengths: [0, 0.3, 0.5, 0.7, 0.85],
    text: (share) => `correlation ${share}`,
    draw: subjects,
  },
};

/** @param {Kind} kind @param {number} strength @param {number} seed */
export function sampleOf(kind, strength, seed) {
  const rows = kind.draw(new Random(5000 + seed), strength);
  // Four decimals keep the request small.
  return { ...rows, y: rows.y.map((value) => Math.round(1e4 * value) / 1e4) };
}
