import { foldFields } from "../folds.js";
import { takesResponse } from "../lib/capabilities.js";
import { encode, firstNames } from "../path/predictors.js";
import { dataSection } from "../path/settings.js";
import { weightsSection } from "../response.js";
import { sizeFields } from "../rules.js";
import { choice, entry } from "../ui/fields.js";
import { METHODS, methodOf, offered, rangeOf, rulesFor, validates } from "./request.js";

/** @type {Options} */
const NAMES = [
  ["mars", "MARS: hinge functions"],
  ["cart", "CART: a pruned tree"],
  ["mart", "MART: boosted trees"],
];
const RESET = { rule: "", size: "" };

/** @param {Dataset} dataset @param {Suggestion | undefined} suggestion @returns {State} */
export function defaults(dataset, suggestion) {
  const names = firstNames(dataset, suggestion);
  return { method: "mars", x: encode(dataset, new Set(names)) };
}

/** A number that some methods take. @param {string} key @param {string} label @param {string} help */
const setting = (key, label, help, step = "") =>
  entry(
    {
      key,
      label,
      help,
      when: (state) => METHODS[methodOf(state)].numbers.includes(key),
      range: (state) => rangeOf(state, key),
    },
    { step },
  );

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
      (state) => NAMES.filter(([method]) => method === methodOf(state) || takesResponse(method, state)),
    ),
    ...sizeFields(
      rulesFor,
      "A size counts terms, leaves or trees. For MARS, Automatic is GCV unless the rows belong together.",
      () => current()?.chosen.size ?? "",
    ),
  ];
  const tuning = [
    setting("degree", "Degree", "The most predictors in one term."),
    setting("knot_cost", "Cost of a knot", "In degrees of freedom. More prunes harder.", "any"),
    setting("max_depth", "Tree depth", "1 allows no interaction."),
    setting("learning_rate", "Learning rate", "Smaller steps need more trees.", "any"),
    setting("min_leaf_rows", "Rows per leaf", "No split leaves fewer."),
    setting("max_size", "Largest size", "How far the model grows before it is cut back."),
  ];
  const folds = foldFields(dataset, methodOf, {
    on: validates,
    count: { value: (state) => state.folds || String(rangeOf(state, "cv.folds").default) },
  });
  return [
    dataSection(dataset, RESET, Object.keys(METHODS), offered),
    { title: "Model", fields: model },
    {
      title: "Tuning",
      fields: tuning,
      unfolded: (state) => METHODS[methodOf(state)].numbers.some((key) => state[key]),
    },
    { title: "Held-out rows", fields: folds, when: validates, unfolded: (state) => Boolean(state.cv || state.folds) },
    weightsSection(dataset, methodOf),
  ];
}
