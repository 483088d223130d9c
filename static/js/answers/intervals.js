// An estimate with its interval, to the digits that the interval's width warrants.

import { number } from "../lib/format.js";

/** Decimals enough to tell the ends apart, and at least `least`. @param {Value} lower @param {Value} upper */
function decimalsFor(lower, upper, least = 0) {
  const width = Number(upper) - Number(lower);
  return Math.min(Math.max(width > 0 && width < Infinity ? 1 - Math.floor(Math.log10(width)) : 2, least), 12);
}

/** @param {Value} value @param {number} decimals */
const fixed = (value, decimals) =>
  value === null || Math.abs(value) >= 1e9
    ? number(value, 3)
    : value.toLocaleString("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

/** The estimate, and its interval. @param {Value[]} values The estimate and the two ends. @returns {[string, string]} */
export function amountTexts([estimate, lower, upper], unit = "", least = 0) {
  const [own, low, high] = [estimate, lower, upper].map((one) => fixed(one, decimalsFor(lower, upper, least)));
  return [estimate === null ? own : own + unit, lower === null ? "–" : `${low} to ${high}`];
}

/** A ratio far from 1 keeps its significant digits instead. @param {Value[]} values @returns {[string, string]} */
export function ratioTexts([estimate, lower, upper]) {
  const decimals = decimalsFor(lower, upper, 2);
  const [own, low, high] = [estimate, lower, upper].map((one) =>
    one !== null && one < 0.1 && decimals < 3
      ? number(one, one < 1e-3 ? 3 : 2)
      : fixed(one, Number(one) >= 100 ? 0 : decimals),
  );
  return [own, lower === null ? "–" : `${low} to ${high}`];
}
