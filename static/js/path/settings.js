import { BY_COLUMN, foldFields } from "../folds.js";
import { isResponse } from "../lib/columns.js";
import { rounded } from "../lib/format.js";
import { familyFields, weightsSection, withResponse } from "../response.js";
import { checklist } from "../ui/checklist.js";
import { choice, columnChoice, entry, toggle } from "../ui/fields.js";
import { expertSections, penaltyFields, termsSection } from "./penalty-settings.js";
import { chosen, encode, firstNames, offered } from "./predictors.js";
import { RULES, ruleOf, rulesFor } from "./request.js";

/** @param {Dataset} dataset @param {Suggestion | undefined} suggestion @returns {State} */
export function defaults(dataset, suggestion) {
  const request = suggestion?.method === "path" ? suggestion.request : undefined;
  const names = firstNames(suggestion, offered(dataset, {}));
  return { x: encode(dataset, new Set(names)), cv: request && !request.cv ? "off" : "" };
}

/** The response and a list of predictors. @param {Dataset} dataset @param {State} reset What a new response resets. */
export const dataSection = (dataset, reset, predictors = { offered, chosen }) => ({
  title: "Data",
  fields: [
    columnChoice(
      { key: "y", label: "Response (y)", changes: (y) => ({ ...withResponse(dataset, y), ...reset }) },
      dataset.columns.filter(isResponse),
    ),
    ...familyFields(dataset, reset),
    checklist({
      label: "Predictors",
      offered: (state) => predictors.offered(dataset, state),
      chosen: (state) => predictors.chosen(dataset, state),
      changes: (names) => ({ x: encode(dataset, names) }),
    }),
  ],
});

/** The rule that chooses a model's size, and a size given by hand, which starts from `current`.
 * @param {{RULES: Map<string, string>, rulesFor: (state: State) => string[], ruleOf: (state: State) => string}} rules
 * @param {string} help @param {() => number | string} current
 */
export const sizeFields = ({ RULES, rulesFor, ruleOf }, help, current) => [
  choice(
    {
      key: "rule",
      label: "Choose the size by",
      help,
      value: ruleOf,
      changes: (rule) => ({ rule, size: rule === "size" ? String(current()) : "" }),
    },
    (state) => rulesFor(state).map((rule) => [rule, RULES.get(rule) ?? rule]),
  ),
  entry({ key: "size", label: "Size", when: (state) => ruleOf(state) === "size" }, { min: "0" }),
];

/** @param {Dataset} dataset @param {{state: State}} store @param {() => PenalisedFit | undefined} current The fit on show.
 * @returns {Section[]}
 */
export function sections(dataset, store, current) {
  /** A rule that needs a number starts from the model on show. @param {string} rule */
  function withRule(rule) {
    const field = RULES.get(rule)?.value;
    const value = field && current()?.chosen[field];
    return { rule, value: typeof value === "number" ? rounded(value, 6) : "" };
  }
  const model = [
    ...penaltyFields(),
    choice(
      {
        key: "rule",
        label: "Choose the model by",
        help: "“One SE” takes the simplest model that predicts about as well as the best.",
        value: ruleOf,
        changes: withRule,
      },
      (state) => rulesFor(state).map((rule) => [rule, RULES.get(rule)?.name ?? rule]),
    ),
    entry(
      { key: "value", label: "Value", when: (state) => Boolean(RULES.get(ruleOf(state))?.value) },
      { min: "0", step: "any" },
    ),
  ];
  const columns = [
    choice(
      {
        key: "curves",
        label: "Number columns enter as",
        help: "Splines let an effect bend. They go well with the group lasso.",
      },
      [
        ["", "Straight lines"],
        ["yes", "Natural splines, 4 df"],
      ],
    ),
    toggle({
      key: "standardize",
      label: "Standardise the predictors",
      help: "Otherwise the penalty depends on each column’s units.",
    }),
  ];
  const folds = foldFields(
    dataset,
    () => [["", "Random folds"], ...BY_COLUMN, ["off", "Off"]],
    ({ cv }) => cv !== "off",
  );
  return [
    dataSection(dataset, { rule: "", value: "" }),
    { title: "Model", fields: model },
    { title: "Held-out rows", fields: folds, unfolded: (state) => Boolean(state.cv || state.folds) },
    { title: "Columns", fields: columns, unfolded: (state) => Boolean(state.curves || state.standardize) },
    termsSection(dataset, store),
    ...expertSections(),
    weightsSection(dataset),
  ];
}
