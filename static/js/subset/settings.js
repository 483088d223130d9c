import { foldFields, WAYS } from "../folds.js";
import { capabilities } from "../lib/capabilities.js";
import { encode, firstNames } from "../path/predictors.js";
import { dataSection } from "../path/settings.js";
import { weightsSection } from "../response.js";
import { sizeFields } from "../rules.js";
import { choice, entry } from "../ui/fields.js";
import { cvOf, ruleOf, rulesFor, SEARCHES, searchesFor, searchOf } from "./request.js";

// Past this many predictors an exhaustive search may not finish.
const PRACTICAL = 40;

/** @param {Dataset} dataset @param {Suggestion | undefined} suggestion @returns {State} */
export function defaults(dataset, suggestion) {
  const names = firstNames(dataset, suggestion);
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

/** @param {Dataset} dataset @param {() => SubsetFit | undefined} current The fit on show. @returns {Section[]} */
export function sections(dataset, current) {
  const search = [
    choice(
      { key: "search", label: "Search", help: "Only an exhaustive search is sure to find the best.", value: searchOf },
      (state) => searchesFor(state).map((one) => [one, SEARCHES.get(one) ?? one]),
    ),
    ...sizeFields(
      rulesFor,
      "Automatic is BIC, or cross-validation if the rows belong together.",
      () => current()?.chosen.size ?? 1,
    ),
  ];
  const { time_limit } = capabilities.methods.subset.numbers;
  const limits = [
    entry(
      { key: "largest", label: "Largest size", help: "No subset of more terms is tried." },
      { min: "1", placeholder: "All" },
    ),
    entry(
      { key: "seconds", label: "Time limit (s)", help: "Then the best so far is given.", range: () => time_limit },
      { step: "any" },
    ),
  ];
  /** @type {Options} */
  const ways = [["", "Only if needed"], ["random", "Random folds"], ...WAYS.slice(1)];
  const folds = foldFields(dataset, () => "subset", {
    on: (state) => Boolean(cvOf(state)),
    ways: (state) => ways.slice(ruleOf(state).startsWith("cv-") ? 1 : 0),
    way: { value: cvOf },
  });
  return [
    dataSection(dataset, {}, ["subset"]),
    { title: "Model", fields: search },
    { title: "Held-out rows", fields: folds, unfolded: (state) => Boolean(cvOf(state)) },
    { title: "Limits", fields: limits, unfolded: (state) => Boolean(state.largest || state.seconds) },
    weightsSection(dataset, () => "subset"),
  ];
}
