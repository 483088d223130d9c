/** @import { Dataset, PathFit, State, Suggestion } from "../types.js" */
import { isGrouping, isResponse } from "../lib/columns.js";
import { rounded } from "../lib/format.js";
import { familyFields, weightsSection, withResponse } from "../response.js";
import { checklist } from "../ui/checklist.js";
import { choice, columnChoice, entry, toggle } from "../ui/fields.js";
import { chosen, encode, offered } from "./predictors.js";
import { RULES, ruleOf, rulesFor } from "./request.js";

/** @type {import("../ui/fields.js").Options} */
export const PENALTIES = [
  ["", "Lasso"],
  ["ridge", "Ridge"],
  ["elastic-net", "Elastic net"],
];

/** @param {Dataset} dataset @param {Suggestion | undefined} suggestion @returns {State} */
export function defaults(dataset, suggestion) {
  const request = suggestion?.method === "path" ? suggestion.request : undefined;
  // The response is listed too, so that it becomes a predictor when another column takes its place.
  const names = Array.isArray(request?.x) ? [...request.x, request.y] : offered(dataset, {});
  return { x: encode(dataset, new Set(names)), cv: request && !request.cv ? "off" : "" };
}

/** @param {Dataset} dataset @param {() => PathFit | undefined} current The fit on show. @returns {import("../ui/form.js").Section[]} */
export function sections(dataset, current) {
  /** A rule that needs a number starts from the model on show. @param {string} rule */
  function withRule(rule) {
    const field = RULES.get(rule)?.value;
    const value = field && current()?.chosen[field];
    return { rule, value: typeof value === "number" ? rounded(value, 6) : "" };
  }
  const reset = { rule: "", value: "" };
  const data = [
    columnChoice(
      { key: "y", label: "Response (y)", changes: (y) => ({ ...withResponse(dataset, y), ...reset }) },
      dataset.columns.filter(isResponse),
    ),
    ...familyFields(dataset, reset),
    checklist({
      label: "Predictors",
      offered: (state) => offered(dataset, state),
      chosen: (state) => chosen(dataset, state),
      changes: (names) => ({ x: encode(dataset, names) }),
    }),
  ];
  const model = [
    choice({ key: "penalty", label: "Penalty" }, PENALTIES),
    entry(
      {
        key: "alpha",
        label: "Mix (α)",
        help: "0 is ridge, and 1 is the lasso.",
        when: ({ penalty }) => penalty === "elastic-net",
      },
      { min: "0", max: "1", step: "0.05", placeholder: "0.5" },
    ),
    toggle({ key: "standardize", label: "Standardise the predictors" }),
    choice({ key: "cv", label: "Cross-validation" }, [
      ["", "Random folds"],
      ["column", "Folds from a column"],
      ["off", "Off"],
    ]),
    entry({ key: "folds", label: "Folds", when: ({ cv }) => !cv }, { min: "2", placeholder: "10" }),
    columnChoice(
      { key: "fold", label: "Fold column", when: ({ cv }) => cv === "column" },
      dataset.columns.filter(isGrouping),
    ),
    choice({ key: "rule", label: "Choose the model by", value: ruleOf, changes: withRule }, (state) =>
      rulesFor(state).map((rule) => [rule, RULES.get(rule)?.name ?? rule]),
    ),
    entry(
      { key: "value", label: "Value", when: (state) => Boolean(RULES.get(ruleOf(state))?.value) },
      { min: "0", step: "any" },
    ),
  ];
  return [{ title: "Data", fields: data }, { title: "Model", fields: model }, weightsSection(dataset)];
}
