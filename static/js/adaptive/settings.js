import { BY_COLUMN, foldFields } from "../folds.js";
import { encode, firstNames } from "../path/predictors.js";
import { dataSection, sizeFields } from "../path/settings.js";
import { weightsSection } from "../response.js";
import { choice, entry } from "../ui/fields.js";
import { chosen, defaultFolds, METHODS, methodOf, offered, RULES, ruleOf, rulesFor, validates } from "./request.js";

const RESET = { rule: "", size: "" };

/** @param {Dataset} dataset @param {Suggestion | undefined} suggestion @returns {State} */
export function defaults(dataset, suggestion) {
  const names = firstNames(suggestion, offered(dataset, {}));
  return { method: "mars", x: encode(dataset, new Set(names)) };
}

/** A number that some methods take. @param {string} key @param {string} label @param {string} help
 * @param {Partial<HTMLInputElement>} attributes
 */
const setting = (key, label, help, attributes) =>
  entry({ key, label, help, when: (state) => METHODS[methodOf(state)].numbers.includes(key) }, attributes);

/** @param {Dataset} dataset @param {() => AdaptiveFit | undefined} current The fit on show. @returns {Section[]} */
export function sections(dataset, current) {
  const model = [
    choice(
      {
        key: "method",
        label: "Method",
        help: "Each finds bends and interactions by itself.",
        changes: (method) => ({ method, max_size: "", ...RESET }),
      },
      [
        ["mars", "MARS: hinge functions"],
        ["cart", "CART: a pruned tree"],
        ["mart", "MART: boosted trees"],
      ],
    ),
    ...sizeFields(
      { RULES, rulesFor, ruleOf },
      "A size counts terms, leaves or trees.",
      () => current()?.chosen.size ?? "",
    ),
  ];
  const tuning = [
    setting("degree", "Degree", "The most predictors in one term.", { min: "1", placeholder: "2" }),
    setting("knot_cost", "Cost of a knot", "In degrees of freedom. More prunes harder.", {
      min: "0",
      step: "any",
      placeholder: "Auto",
    }),
    setting("max_depth", "Tree depth", "1 allows no interaction.", { min: "1", placeholder: "3" }),
    setting("learning_rate", "Learning rate", "Smaller steps need more trees.", {
      min: "0",
      max: "1",
      step: "any",
      placeholder: "0.1",
    }),
    setting("min_leaf_rows", "Rows per leaf", "No split leaves fewer.", { min: "1", placeholder: "5" }),
    setting("max_size", "Largest size", "How far the model grows before it is cut back.", {
      min: "1",
      placeholder: "Auto",
    }),
  ];
  const folds = foldFields(
    dataset,
    () => [["", "Random folds"], ...BY_COLUMN],
    validates,
    {},
    { value: (state) => state.folds || String(defaultFolds(state)) },
  );
  return [
    dataSection(dataset, RESET, { offered, chosen }),
    { title: "Model", fields: model },
    {
      title: "Tuning",
      fields: tuning,
      unfolded: (state) => METHODS[methodOf(state)].numbers.some((key) => state[key]),
    },
    { title: "Held-out rows", fields: folds, when: validates, unfolded: (state) => Boolean(state.cv || state.folds) },
    weightsSection(dataset),
  ];
}
