import { foldsOf } from "../folds.js";
import { responseRequest } from "../response.js";
import { isLars, penaltyRequest } from "./penalty.js";
import { chosen, curvable } from "./predictors.js";

/** The ways to choose a model. Those with a `value` need a number: the field of `chosen` that it sets.
 * @type {Map<string, {name: string, value?: "lambda" | "df" | "bound" | "deviance"}>}
 */
export const RULES = new Map([
  ["cv-1se", { name: "Cross-validation, one SE" }],
  ["cv-min", { name: "Cross-validation, minimum" }],
  ["bic", { name: "BIC" }],
  ["aic", { name: "AIC" }],
  ["lambda", { name: "A given λ", value: "lambda" }],
  ["df", { name: "A given df", value: "df" }],
  ["bound", { name: "A bound on the penalty", value: "bound" }],
  ["max_rss", { name: "A residual sum of squares", value: "deviance" }],
]);

/** The rules that the other settings allow, the default first. @param {State} state */
export const rulesFor = ({ cv, family }) =>
  [...RULES.keys()].filter((rule) => !(cv === "off" && rule.startsWith("cv-")) && !(family && rule === "max_rss"));

/** @param {State} state */
export const ruleOf = (state) => rulesFor(state).find((rule) => rule === state.rule) ?? rulesFor(state)[0];

/** @param {State} state */
function choiceOf(state) {
  const rule = ruleOf(state);
  if (!RULES.get(rule)?.value) return { select: rule };
  if (!state.value) throw new Error("Give a value for the rule that chooses the model.");
  return { [rule]: Number(state.value) };
}

/** @param {Dataset} dataset @param {State} state @returns {Call} */
export function requestOf(dataset, state) {
  const response = responseRequest(dataset, state);
  const names = chosen(dataset, state);
  if (!names.length) throw new Error("Choose at least one predictor.");
  const curved = state.curves ? curvable(dataset) : new Set();
  const x = names.map((column) => (curved.has(column) ? { kind: "natural", column, df: 4 } : column));
  const model = { ...penaltyRequest(state, names), standardize: state.standardize === "no" ? false : undefined };
  const cv = state.cv === "off" ? undefined : foldsOf(state);
  return {
    route: isLars(state) ? "fits/lars" : "fits/path",
    body: { ...response, x, ...model, cv, ...choiceOf(state) },
  };
}
