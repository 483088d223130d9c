// The one rule for digits: a number is written to the second significant digit of its interval's width.
// `batten/digits.py` has the same rule for figures and summaries.

import { number } from "./format.js";

/**
 * @typedef {Value | undefined} Maybe
 * @typedef {(width: number, values: Maybe[]) => (value: Maybe) => string} Scale Writes `values` that are known to
 * within `width`, all to the same decimals.
 */

const [MOST_DIGITS, MORE_FOR_AN_END, MOST_FOR_A_CHANCE] = [15, 3, 8];

/** @param {number} size */
const powerOf = (size) => Math.floor(Math.log10(size) + 1e-9);
/** @param {Maybe[]} values */
const known = (values) => /** @type {number[]} */ (values.filter(Number.isFinite));
/** @param {Maybe[]} values */
const sizeOf = (values) => known(values).reduce((most, value) => Math.max(most, Math.abs(value)), 0);
/** A width may be missing, or be no more than rounding. @param {number} width @param {number} size */
const isWidth = (width, size) => width > 1e-14 * size && width < Infinity;
/** @param {number} width */
const decimalsFor = (width) => 1 - powerOf(width);

/** @param {number} value @param {number} decimals */
function fixed(value, decimals) {
  const digits = Math.min(Math.max(decimals, 0), 20);
  const text = value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return text.replace(/^-(?=[0.]+$)/, "");
}

/** @param {(value: number) => string} write @returns {(value: Maybe) => string} */
const orMissing = (write) => (value) =>
  value == null || Number.isNaN(value) ? "–" : Number.isFinite(value) ? write(value) : value > 0 ? "∞" : "-∞";

/** A few more decimals, if those keep an end from reading as the value for no effect.
 * @param {number} decimals @param {Maybe[]} values @param {number} none
 */
function clearOf(decimals, values, none) {
  const gaps = known(values).flatMap((value) => (value === none ? [] : Math.abs(value - none)));
  const needed = -powerOf(2 * Math.min(...gaps));
  return needed > decimals && needed <= decimals + MORE_FOR_AN_END ? needed : decimals;
}

/** Very large and very small numbers share a power of ten. @type {Scale} */
export function amounts(width, values) {
  const size = sizeOf(values);
  if (!isWidth(width, size)) return orMissing((value) => number(value, 6));
  const power = powerOf(size || width);
  const decimals = Math.min(decimalsFor(width), MOST_DIGITS - 1 - power);
  if (size && (power < -4 || (power >= 9 && decimals < -4) || power >= MOST_DIGITS))
    return orMissing((value) => `${fixed(value / 10 ** power, Math.max(decimals + power, 1))}e${power}`);
  const shown = Math.min(clearOf(Math.max(decimals, 0), values.slice(1), 0), MOST_DIGITS - 1 - power);
  return orMissing((value) => fixed(value, shown));
}

/** Ends that are orders of magnitude apart keep two significant digits each. @type {Scale} */
export function ratios(width, values) {
  const [size, least] = [sizeOf(values), Math.min(...known(values))];
  if (size > 1e4 * least) return orMissing((value) => amounts(value, [value])(value));
  if (!isWidth(width, size) || size < 1e-4 || size >= 1e9) return amounts(width, values);
  const decimals = Math.max(decimalsFor(Math.min(width, least)), least < 10 ? 2 : 0);
  return orMissing((value) => fixed(value, clearOf(decimals, values.slice(1), 1)));
}

/** Neither end of the scale is ever quite reached. @param {number} whole @param {string} unit @param {number} least @returns {Scale} */
const bounded = (whole, unit, least) => (width, values) => {
  const nearest = Math.min(...known(values).map((value) => Math.min(value, 1 - value) || 1), 0.1);
  const wanted = decimalsFor(whole * (isWidth(width, sizeOf(values)) ? width : nearest / 10));
  const decimals = Math.min(Math.max(wanted, least), MOST_FOR_A_CHANCE);
  const grain = 10 ** -decimals;
  return orMissing((value) => {
    const share = whole * value;
    if (value > 0 && share < grain / 2) return `< ${fixed(grain, decimals)}${unit}`;
    if (value < 1 && whole - share <= grain / 2) return `> ${fixed(whole - grain, decimals)}${unit}`;
    return fixed(share, decimals) + unit;
  });
};

export const [chances, percentages] = [bounded(1, "", 2), bounded(100, "%", 1)];

/** A difference of two chances, in points. @type {Scale} */
export function points(width, values) {
  const write = amounts(
    Math.min(100 * width, 9),
    known(values).map((value) => 100 * value),
  );
  return (value) => write(value && 100 * value);
}

/** A lopsided interval is as fine as its shorter side. With one end, that side is all there is.
 * @param {Maybe[]} interval The estimate and its two ends.
 */
export function widthOf([estimate, lower, upper]) {
  const sides = known([lower, upper]).map((end) => Math.abs(end - (estimate ?? Number.NaN)));
  const whole = known([lower, upper]).length === 2 ? Number(upper) - Number(lower) : 2 * sides[0];
  return Math.max(Math.min(whole, ...sides.filter(Boolean).map((side) => 4 * side)), whole / 100);
}

/** Stands in for a width among values that have no interval. @param {Maybe[]} values */
export const widthAmong = (values) => (Math.max(...known(values)) - Math.min(...known(values))) / 10;

/** The estimate, and its interval. @param {Maybe[]} interval @returns {[string, string]} */
export function intervalTexts(interval, scale = amounts) {
  const [estimate, lower, upper] = interval.map(scale(widthOf(interval), interval));
  return [estimate, lower === "–" && upper === "–" ? "–" : `${lower} to ${upper}`];
}

/** @param {Maybe} estimate @param {Maybe} se */
export function withError(estimate, se) {
  const write = amounts(se ?? Number.NaN, [estimate, se, se]);
  return se == null ? write(estimate) : `${write(estimate)} ± ${write(se)}`;
}

/** A number that stands alone: its usual `digits`, or more if `width` calls for them. @param {Maybe} value @param {number} width */
export function precise(value, width, digits = 4) {
  const size = Math.abs(value ?? 0);
  const coarse = size && isWidth(width, size) && decimalsFor(width) + powerOf(size) >= digits;
  return coarse ? amounts(width, [value])(value) : number(value, digits);
}
