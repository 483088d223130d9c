// Each part of the noise, and its words. They take a list, which has one noise for each group with that part.
import { familyOf } from "../lib/capabilities.js";
import { joined, number } from "../lib/format.js";
import { isDispersed, NONE } from "./request.js";
import { neighbours, stepText } from "./series.js";

/**
 * @typedef {{dataset?: Dataset} & HasFamily} Setting
 * @typedef {object} Part
 * @property {string} key Its setting.
 * @property {string} [off] The value of the setting that rules it out.
 * @property {string} noun
 * @property {(noise: NoiseUsed) => unknown} within Whether a noise has it.
 * @property {(noises: NoiseUsed[], setting: Setting) => string} name With its size.
 * @property {(noises: NoiseUsed[], setting: Setting) => string} finding A clause.
 * @property {(noises: NoiseUsed[], setting: Setting) => string} method For a paper: what was allowed for, and how.
 */

/** One value, or the two ends. @param {(Value | undefined)[]} values @param {(value: number) => string} [write] */
function span(values, write = (value) => number(value, 2)) {
  const known = values.flatMap((value) => value ?? []).sort((a, b) => a - b);
  return [...new Set([known[0], known.at(-1)].map((value) => (value === undefined ? "–" : write(value))))].join(" to ");
}

/** @param {string[]} names */
const distinct = (names) => joined([...new Set(names)], 3);

/** @param {NoiseUsed[]} noises */
const seriesIn = (noises) => noises.flatMap(({ correlation }) => correlation ?? []);
/** @param {(Value | undefined)[]} values */
const correlations = (values) => span(values, (value) => value.toFixed(Math.abs(value) > 0.994 ? 3 : 2));
/** @param {NoiseUsed[]} noises */
const rho = (noises) => correlations(seriesIn(noises).map((one) => one.rho));
/** @param {NoiseUsed[]} noises */
const along = (noises) => distinct(seriesIn(noises).map((one) => one.along));

/** @type {Part} */
export const SERIES = {
  key: "series",
  off: NONE,
  noun: "correlation",
  within: ({ correlation }) => correlation,
  name: (noises) => `correlation along ${along(noises)} (${rho(noises)})`,
  finding(noises, { dataset }) {
    const [first, ...others] = new Set(seriesIn(noises).map((one) => neighbours(dataset, one)));
    const rows = others.length ? `neighbouring rows along ${along(noises)}` : first;
    return `${noises.every(({ subject }) => subject) ? "a subject’s " : ""}${rows} move together (${rho(noises)})`;
  },
  method(noises, { dataset }) {
    const steps = distinct(seriesIn(noises).map((one) => stepText(dataset, one)));
    return `first-order autoregression along ${along(noises)} (ρ = ${rho(noises)} at a step of ${steps})`;
  },
};

/** @param {NoiseUsed[]} noises */
const subjectColumn = (noises) => distinct(noises.flatMap(({ subject }) => subject?.column ?? []));
/** @param {NoiseUsed[]} noises */
function subjectSize(noises) {
  const [counts, shares] = [noises.map(({ subject }) => subject?.count), noises.map(({ subject }) => subject?.share)];
  // Beside a series, the likeness may lie wholly between neighbours.
  const alike = shares.some((share) => Number(share) >= 0.005) ? `, correlation ${correlations(shares)}` : "";
  return `${span(counts, number)} subjects${alike}`;
}

/** @type {Part} */
export const SUBJECT = {
  key: "subject",
  off: NONE,
  noun: "subjects",
  within: ({ subject }) => subject,
  name: (noises) => `likeness within each ${subjectColumn(noises)} (${subjectSize(noises)})`,
  finding: (noises) => `rows with the same ${subjectColumn(noises)} are alike (${subjectSize(noises)})`,
  method: (noises) => `dependence between rows with the same ${subjectColumn(noises)} (${subjectSize(noises)})`,
};

/** @param {NoiseUsed[]} noises */
function changing(noises) {
  const columns = noises
    .flatMap(({ spread_follows }) => spread_follows ?? [])
    .map((name) => name ?? "the fitted value");
  const ratio = span(noises.map(({ spread_ratio }) => spread_ratio));
  return `changes${columns.length ? ` with ${distinct(columns)}` : ""} (by a factor of ${ratio})`;
}

/** @type {Part} */
export const SPREAD = {
  key: "spread",
  off: "constant",
  noun: "a changing spread",
  within: ({ spread }) => spread === "varying",
  name: (noises) => `a spread that ${changing(noises)}`,
  finding: (noises) => `the spread ${changing(noises)}`,
  method: (noises) => `a standard deviation that ${changing(noises)}`,
};

/** @param {NoiseUsed[]} noises */
const factor = (noises) => span(noises.map(({ dispersion }) => dispersion));

/** @type {Part} */
export const DISPERSION = {
  key: "dispersion",
  off: "fixed",
  noun: "dispersion",
  within: isDispersed,
  name: (noises) => `a dispersion of ${factor(noises)}`,
  finding: (noises, setting) =>
    `the counts vary ${factor(noises)} times as much as ${familyOf(setting).distribution} counts would`,
  method: (noises) => `a dispersion of ${factor(noises)}, by quasi-likelihood`,
};

/** @type {Part} */
const SURVEY = {
  key: "survey",
  noun: "survey weights",
  within: ({ survey_weights }) => survey_weights,
  name: () => "survey weights",
  finding: () => "the weights look like a survey’s and add no precision",
  method: () => "survey weights, by a sandwich variance",
};

export const PARTS = [SUBJECT, SERIES, DISPERSION, SPREAD, SURVEY];

/** The parts that any of the noises has, each with those that have it. @param {NoiseUsed[]} noises */
export const partsIn = (noises) =>
  PARTS.map((part) => ({ part, own: noises.filter(part.within) })).filter(({ own }) => own.length);
