import { foldsOf } from "../folds.js";
import { isAxis, isPredictor } from "../lib/columns.js";
import { decode, offered as unused } from "../path/predictors.js";
import { numeric, responseRequest } from "../response.js";

/** `unit` is what a size counts, `rules` start with the default, and `numbers` are the settings sent as they are. */
export const METHODS = {
  mars: { name: "MARS", unit: "Terms", rules: ["gcv"], numbers: ["degree", "max_size", "knot_cost"] },
  cart: { name: "Tree", unit: "Leaves", rules: ["cv-1se", "cv-min"], numbers: ["min_leaf_rows", "max_size"] },
  mart: {
    name: "Boosted trees",
    unit: "Trees",
    rules: ["cv-min", "cv-1se"],
    numbers: ["max_depth", "learning_rate", "min_leaf_rows", "max_size"],
  },
};

export const RULES = new Map([
  ["gcv", "GCV"],
  ["cv-1se", "Cross-validation, one SE"],
  ["cv-min", "Cross-validation, minimum"],
  ["size", "A given size"],
]);

/** @param {State} state */
export const methodOf = ({ method }) => (method === "cart" || method === "mart" ? method : "mars");

/** @param {State} state */
export const rulesFor = (state) => [...METHODS[methodOf(state)].rules, "size"];

/** @param {State} state */
export const ruleOf = (state) => rulesFor(state).find((rule) => rule === state.rule) ?? rulesFor(state)[0];

/** @param {State} state */
export const validates = (state) => methodOf(state) !== "mars";

/** The columns that could be predictors, dates among them, and have no other part. @param {Dataset} dataset @param {State} state */
export const offered = (dataset, state) =>
  unused(dataset, validates(state) ? state : { ...state, fold: undefined }, (one) => isPredictor(one) || isAxis(one));

/** @param {Dataset} dataset @param {State} state */
export function chosen(dataset, state) {
  const names = decode(dataset, state.x);
  return offered(dataset, state).filter((name) => names.has(name));
}

/** @param {State} state */
export const defaultFolds = (state) => (methodOf(state) === "mart" ? 5 : 10);

/** @param {Dataset} dataset @param {State} state @returns {Call} */
export function requestOf(dataset, state) {
  const [response, x, rule] = [responseRequest(dataset, state), chosen(dataset, state), ruleOf(state)];
  if (!x.length) throw new Error("Choose at least one predictor.");
  if (rule === "size" && !state.size) throw new Error("Give a size.");
  const numbers = Object.fromEntries(METHODS[methodOf(state)].numbers.map((key) => [key, numeric(state[key])]));
  const choice = rule === "size" ? { size: Number(state.size) } : { select: rule };
  // Folds are sent with a given size too, so that the curve stays to click on.
  const cv = validates(state) ? foldsOf(state, defaultFolds(state)) : undefined;
  return { route: `fits/${methodOf(state)}`, body: { ...response, x, ...numbers, cv, ...choice } };
}
