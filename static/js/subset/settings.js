/** @import { Dataset, State, Suggestion } from "../types.js" */
/** @import { SubsetFit } from "./types.js" */
import { isGrouping } from "../lib/columns.js";
import { encode, offered } from "../path/predictors.js";
import { dataSection } from "../path/settings.js";
import { weightsSection } from "../response.js";
import { choice, columnChoice, entry } from "../ui/fields.js";
import { cvOf, RULES, ruleOf, rulesFor, SEARCHES, searchesFor, searchOf } from "./request.js";

// Past this many predictors an exhaustive search may not finish.
const PRACTICAL = 40;

/** @param {Dataset} dataset @param {Suggestion | undefined} suggestion @returns {State} */
export function defaults(dataset, suggestion) {
  const request = suggestion?.method === "path" ? suggestion.request : undefined;
  // The response is listed too, so that it becomes a predictor when another column takes its place.
  const names = Array.isArray(request?.x) ? [...request.x, request.y] : offered(dataset, {});
  const count = names.length - 1;
  // With so few rows for each column, BIC would choose a model that fits the noise.
  const wide = 2 * count > dataset.rows;
  return {
    x: encode(dataset, new Set(names)),
    search: count > PRACTICAL ? "forward" : "",
    rule: wide ? "cv-1se" : "",
    largest: count > PRACTICAL ? String(Math.min(PRACTICAL, Math.ceil(dataset.rows / 2))) : "",
  };
}

/** @param {Dataset} dataset @param {() => SubsetFit | undefined} current The fit on show. @returns {import("../ui/form.js").Section[]} */
export function sections(dataset, current) {
  /** A given size starts from the model on show. @param {string} rule */
  const withRule = (rule) => ({ rule, size: rule === "size" ? String(current()?.chosen.size ?? 1) : "" });
  const search = [
    choice({ key: "search", label: "Search", value: searchOf }, (state) =>
      searchesFor(state).map((one) => [one, SEARCHES.get(one) ?? one]),
    ),
    entry({ key: "largest", label: "Largest size", half: true }, { min: "1", placeholder: "All" }),
    entry({ key: "seconds", label: "Time limit (s)", half: true }, { min: "0", step: "any", placeholder: "30" }),
    choice({ key: "rule", label: "Choose the size by", value: ruleOf, changes: withRule }, (state) =>
      rulesFor(state).map((rule) => [rule, RULES.get(rule) ?? rule]),
    ),
    entry({ key: "size", label: "Size", when: (state) => ruleOf(state) === "size" }, { min: "0" }),
    choice({ key: "cv", label: "Cross-validation", value: cvOf }, (state) => {
      /** @type {import("../ui/fields.js").Options} */
      const options = [
        ["", "Off"],
        ["random", "Random folds"],
        ["column", "Folds from a column"],
      ];
      return options.slice(ruleOf(state).startsWith("cv-") ? 1 : 0);
    }),
    entry({ key: "folds", label: "Folds", when: (state) => cvOf(state) === "random" }, { min: "2", placeholder: "10" }),
    columnChoice(
      { key: "fold", label: "Fold column", when: ({ cv }) => cv === "column" },
      dataset.columns.filter(isGrouping),
    ),
  ];
  return [dataSection(dataset, {}), { title: "Model", fields: search }, weightsSection(dataset)];
}
