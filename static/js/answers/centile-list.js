// Which centiles a page asks for. In the URL, `centiles` is the list as it was typed.

import { allows } from "../lib/capabilities.js";

export const USUAL = "3, 10, 25, 50, 75, 90, 97";

/** @param {number} value */
export function ordinal(value) {
  const text = String(value);
  return text + ((text.at(-2) !== "1" && ["th", "st", "nd", "rd"][Number(text.at(-1))]) || "th");
}

/** Lowest first. @param {State} state */
export function centilesOf({ centiles }) {
  const words = (centiles || USUAL).split(/[\s,;]+/).filter(Boolean);
  const values = words.map((word) => Number(word.replace(/(%|st|nd|rd|th)$/, "")));
  const wrong = values.findIndex((value) => !(value > 0 && value < 100));
  if (wrong >= 0 || !words.length)
    throw new Error(`'${words[wrong] ?? centiles}' is not a centile. Give numbers between 0 and 100, as in 3, 50, 97.`);
  return [...new Set(values)].sort((a, b) => a - b);
}

/** @param {string} method @param {State} state */
export const wantsCentiles = (method, state) => state.ask === "centiles" && allows(method, state, "centiles");

/** Those for predictions and for a saved model. @param {string} method @param {State} state */
export function keptCentiles(method, state) {
  try {
    return wantsCentiles(method, state) ? centilesOf(state) : undefined;
  } catch {
    // The Answers card says what is wrong with the list.
    return undefined;
  }
}
