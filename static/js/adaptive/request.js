/** @import { Body, Dataset, State } from "../types.js" */
import { isAxis, isPredictor } from "../lib/columns.js";
import { decode } from "../path/predictors.js";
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
const foldColumn = (state) => (methodOf(state) !== "mars" && state.cv === "column" ? state.fold : undefined);

/** The columns that could be predictors, dates among them, and have no other part. @param {Dataset} dataset @param {State} state */
export function offered({ columns, rows }, state) {
  const taken = [state.y, state.weights, state.offset, foldColumn(state)];
  return columns
    .filter((column) => (isPredictor(column) || isAxis(column)) && column.missing < rows)
    .map(({ name }) => name)
    .filter((name) => !taken.includes(name));
}

/** @param {Dataset} dataset @param {State} state */
export function chosen(dataset, state) {
  const names = decode(dataset, state.x);
  return offered(dataset, state).filter((name) => names.has(name));
}

/** @param {State} state */
export const defaultFolds = (state) => (methodOf(state) === "mart" ? 5 : 10);

/** Folds are sent with a given size too, so that the curve stays to click on. @param {State} state */
function foldsOf(state) {
  if (methodOf(state) === "mars") return undefined;
  if (state.cv !== "column") return { folds: numeric(state.folds) ?? defaultFolds(state) };
  if (!state.fold) throw new Error("Choose the column that holds the folds.");
  return { column: state.fold };
}

/** @param {Dataset} dataset @param {State} state @returns {Body} */
export function requestOf(dataset, state) {
  const [response, x, rule] = [responseRequest(dataset, state), chosen(dataset, state), ruleOf(state)];
  if (!x.length) throw new Error("Choose at least one predictor.");
  if (rule === "size" && !state.size) throw new Error("Give a size.");
  const numbers = Object.fromEntries(METHODS[methodOf(state)].numbers.map((key) => [key, numeric(state[key])]));
  const choice = rule === "size" ? { size: Number(state.size) } : { select: rule };
  return { ...response, x, ...numbers, cv: foldsOf(state), ...choice };
}
