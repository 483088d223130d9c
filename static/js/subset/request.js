import { foldsOf } from "../folds.js";
import { chosen } from "../path/predictors.js";
import { numeric, responseRequest } from "../response.js";

export const SEARCHES = new Map([
  ["exhaustive", "Exhaustive"],
  ["forward", "Forward"],
  ["backward", "Backward"],
  ["swap", "Forward with swaps"],
]);
export const RULES = new Map([
  ["bic", "BIC"],
  ["aic", "AIC"],
  ["cp", "Mallows’s Cp"],
  ["cv-1se", "Cross-validation, one SE"],
  ["cv-min", "Cross-validation, minimum"],
  ["size", "A given size"],
]);

/** The searches that the family allows, the default first. @param {State} state */
export const searchesFor = ({ family }) => (family ? ["forward", "backward"] : [...SEARCHES.keys()]);
/** @param {State} state */
export const searchOf = (state) => searchesFor(state).find((one) => one === state.search) ?? searchesFor(state)[0];

/** @param {State} state */
export const rulesFor = ({ family }) => [...RULES.keys()].filter((rule) => !(family && rule === "cp"));
/** @param {State} state */
export const ruleOf = (state) => rulesFor(state).find((rule) => rule === state.rule) ?? "bic";

/** A rule that needs folds turns them on. @param {State} state */
export const cvOf = (state) => state.cv || (ruleOf(state).startsWith("cv-") ? "random" : "");

/** @param {State} state */
function choiceOf(state) {
  if (ruleOf(state) !== "size") return { select: ruleOf(state) };
  if (!state.size) throw new Error("Give the number of terms.");
  return { size: Number(state.size) };
}

/** @param {Dataset} dataset @param {State} state @returns {Call} */
export function requestOf(dataset, state) {
  const response = responseRequest(dataset, state);
  const x = chosen(dataset, state);
  if (!x.length) throw new Error("Choose at least one predictor.");
  const limits = { max_size: numeric(state.largest), time_limit: numeric(state.seconds) };
  const cv = cvOf(state) ? foldsOf(state) : undefined;
  return { route: "fits/subset", body: { ...response, x, search: searchOf(state), cv, ...choiceOf(state), ...limits } };
}
