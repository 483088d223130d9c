import { foldsOf } from "../folds.js";
import { allows, capabilities } from "../lib/capabilities.js";
import { listRequest, offered as unused } from "../path/predictors.js";
import { numeric } from "../response.js";
import { AUTOMATIC, among, rulesOf, selecting } from "../rules.js";

/** `unit` is what a size counts, `rule` is the default, and `numbers` are the settings sent as they are.
 * @type {Record<string, {name: string, unit: string, rule: string, numbers: string[]}>}
 */
export const METHODS = {
  mars: { name: "MARS", unit: "Terms", rule: AUTOMATIC, numbers: ["degree", "max_size", "knot_cost"] },
  cart: { name: "Tree", unit: "Leaves", rule: "cv-1se", numbers: ["min_leaf_rows", "max_size"] },
  mart: {
    name: "Boosted trees",
    unit: "Trees",
    rule: "cv-min",
    numbers: ["max_depth", "learning_rate", "min_leaf_rows", "max_size"],
  },
};

/** @param {State} state */
export const methodOf = (state) =>
  Object.keys(METHODS).find((method) => method === state.method && allows(method, state)) ??
  (allows("mars", state) ? "mars" : "cart");

/** @param {State} state @param {string} key */
export const rangeOf = (state, key) => capabilities.methods[methodOf(state)].numbers[key];

/** @param {State} state */
export function rulesFor(state) {
  const { rule } = METHODS[methodOf(state)];
  return [...new Set([rule, ...rulesOf(methodOf(state), state)])];
}

/** @param {State} state */
export const validates = (state) => allows(methodOf(state), state, "cv");

/** The columns that could be predictors and have no other part. @param {Dataset} dataset @param {State} state */
export const offered = (dataset, state) => unused(dataset, validates(state) ? state : { ...state, fold: undefined });

/** @param {Dataset} dataset @param {State} state @returns {Call} */
export function requestOf(dataset, state) {
  const [list, rule] = [listRequest(dataset, state, offered), among(rulesFor(state), state.rule)];
  if (rule === "size" && !state.size) throw new Error("Give a size.");
  const numbers = Object.fromEntries(METHODS[methodOf(state)].numbers.map((key) => [key, numeric(state[key])]));
  const choice = rule === "size" ? { size: Number(state.size) } : selecting(rule);
  // Folds are sent with a given size too, so that the curve stays to click on.
  const cv = validates(state) ? foldsOf(state, rangeOf(state, "cv.folds").default) : undefined;
  return { route: `fits/${methodOf(state)}`, body: { ...list, ...numbers, cv, ...choice } };
}
