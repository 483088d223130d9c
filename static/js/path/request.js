import { isCensored } from "../family/follow-up.js";
import { foldsOf } from "../folds.js";
import { among, rulesOf } from "../rules.js";
import { methodOf, penaltyRequest } from "./penalty.js";
import { curvable, listRequest } from "./predictors.js";

/** The rules that need a number, with the field of `chosen` that it sets. @type {Map<string, "lambda" | "df" | "bound" | "deviance">} */
export const GIVEN = new Map([
  ["lambda", "lambda"],
  ["df", "df"],
  ["bound", "bound"],
  ["max_rss", "deviance"],
]);

/** The rules that the other settings allow, the default first. The folds of a partial likelihood differ so much by their
 * risk sets alone that one SE often leaves no predictor. @param {State} state */
export const rulesFor = (state) =>
  rulesOf(methodOf(state), state, isCensored(state) ? "cv-min" : "cv-1se", "cv-1se", "cv-min").filter(
    (rule) => !(state.cv === "off" && rule.startsWith("cv-")),
  );

/** @param {State} state */
export const ruleOf = (state) => among(rulesFor(state), state.rule);

/** @param {State} state */
function choiceOf(state) {
  const rule = ruleOf(state);
  if (!GIVEN.has(rule)) return { select: rule };
  if (!state.value) throw new Error("Give a value for the rule that chooses the model.");
  return { [rule]: Number(state.value) };
}

/** @param {Dataset} dataset @param {State} state @returns {Call} */
export function requestOf(dataset, state) {
  const { x: names, ...response } = listRequest(dataset, state);
  const curved = state.curves ? curvable(dataset) : new Set();
  const x = names.map((column) => (curved.has(column) ? { kind: "natural", column, df: 4 } : column));
  const model = { ...penaltyRequest(state, names), standardize: state.standardize === "no" ? false : undefined };
  const cv = state.cv === "off" ? undefined : foldsOf(state);
  return { route: `fits/${methodOf(state)}`, body: { ...response, x, ...model, cv, ...choiceOf(state) } };
}
