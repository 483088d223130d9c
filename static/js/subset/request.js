import { foldsOf } from "../folds.js";
import { allows } from "../lib/capabilities.js";
import { listRequest } from "../path/predictors.js";
import { numeric } from "../response.js";
import { AUTOMATIC, among, rulesOf, selecting } from "../rules.js";

export const SEARCHES = new Map([
  ["exhaustive", "Exhaustive"],
  ["forward", "Forward"],
  ["backward", "Backward"],
  ["swap", "Forward with swaps"],
]);

/** The searches that the family allows, the default first. @param {State} state */
export const searchesFor = (state) => [...SEARCHES.keys()].filter((one) => allows("subset", state, "search", one));
/** @param {State} state */
export const searchOf = (state) => among(searchesFor(state), state.search);

/** @param {State} state */
export const rulesFor = (state) => [AUTOMATIC, ...rulesOf("subset", state)];
/** @param {State} state */
export const ruleOf = (state) => among(rulesFor(state), state.rule);

/** A rule that needs folds turns them on. @param {State} state */
export const cvOf = (state) => state.cv || (ruleOf(state).startsWith("cv-") ? "random" : "");

/** @param {State} state */
function choiceOf(state) {
  if (ruleOf(state) !== "size") return selecting(ruleOf(state));
  if (!state.size) throw new Error("Give the number of terms.");
  return { size: Number(state.size) };
}

/** @param {Dataset} dataset @param {State} state @returns {Call} */
export function requestOf(dataset, state) {
  const list = listRequest(dataset, state);
  const limits = { max_size: numeric(state.largest), time_limit: numeric(state.seconds) };
  const cv = cvOf(state) ? foldsOf(state) : undefined;
  return { route: "fits/subset", body: { ...list, search: searchOf(state), cv, ...choiceOf(state), ...limits } };
}
