/** @import { Dataset, State, Suggestion } from "../types.js" */
/** @import { AdaptiveFit } from "./types.js" */
import { isGrouping } from "../lib/columns.js";
import { encode } from "../path/predictors.js";
import { dataSection } from "../path/settings.js";
import { weightsSection } from "../response.js";
import { choice, columnChoice, entry } from "../ui/fields.js";
import { chosen, defaultFolds, METHODS, methodOf, offered, RULES, ruleOf, rulesFor } from "./request.js";

const RESET = { rule: "", size: "" };

/** @param {Dataset} dataset @param {Suggestion | undefined} suggestion @returns {State} */
export function defaults(dataset, suggestion) {
  const request = suggestion?.request;
  // The response is listed too, so that it becomes a predictor when another column takes its place.
  const names = Array.isArray(request?.x) ? [...request.x, request.y] : offered(dataset, {});
  return { method: "mars", x: encode(dataset, new Set(names)) };
}

/** A number that some methods take. @param {string} key @param {string} label
 * @param {Partial<HTMLInputElement>} attributes @param {string} [help]
 */
const setting = (key, label, attributes, help) =>
  entry({ key, label, help, half: !help, when: (state) => METHODS[methodOf(state)].numbers.includes(key) }, attributes);

/** @param {() => AdaptiveFit | undefined} current */
function sizeFields(current) {
  /** @param {State} state */
  const validates = (state) => methodOf(state) !== "mars";
  /** A given size starts from the model on show. @param {string} rule */
  const withRule = (rule) => ({ rule, size: rule === "size" ? String(current()?.chosen.size ?? "") : "" });
  return [
    choice({ key: "rule", label: "Choose the size by", value: ruleOf, changes: withRule }, (state) =>
      rulesFor(state).map((rule) => [rule, RULES.get(rule) ?? rule]),
    ),
    entry({ key: "size", label: "Size", when: (state) => ruleOf(state) === "size" }, { min: "0" }),
    choice({ key: "cv", label: "Cross-validation", when: validates }, [
      ["", "Random folds"],
      ["column", "Folds from a column"],
    ]),
    entry(
      {
        key: "folds",
        label: "Folds",
        value: (state) => state.folds || String(defaultFolds(state)),
        when: (state) => validates(state) && state.cv !== "column",
      },
      { min: "2" },
    ),
  ];
}

/** @param {Dataset} dataset @param {() => AdaptiveFit | undefined} current The fit on show. @returns {import("../ui/form.js").Section[]} */
export function sections(dataset, current) {
  const model = [
    choice({ key: "method", label: "Method", changes: (method) => ({ method, max_size: "", ...RESET }) }, [
      ["mars", "MARS: hinge functions"],
      ["cart", "CART: a pruned tree"],
      ["mart", "MART: boosted trees"],
    ]),
    setting("degree", "Degree", { min: "1", placeholder: "2" }, "The most predictors in one term."),
    setting("knot_cost", "Cost of a knot", { min: "0", step: "any", placeholder: "Auto" }),
    setting("max_depth", "Tree depth", { min: "1", placeholder: "3" }),
    setting("learning_rate", "Learning rate", { min: "0", max: "1", step: "any", placeholder: "0.1" }),
    setting("min_leaf_rows", "Rows per leaf", { min: "1", placeholder: "5" }),
    setting("max_size", "Largest size", { min: "1", placeholder: "Auto" }),
    ...sizeFields(current),
    columnChoice(
      { key: "fold", label: "Fold column", when: (state) => methodOf(state) !== "mars" && state.cv === "column" },
      dataset.columns.filter(isGrouping),
    ),
  ];
  return [dataSection(dataset, RESET, { offered, chosen }), { title: "Model", fields: model }, weightsSection(dataset)];
}
