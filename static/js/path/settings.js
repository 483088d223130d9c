import { foldFields, WAYS } from "../folds.js";
import { rounded } from "../lib/format.js";
import { familyFields, responseField, weightsSection, withResponse } from "../response.js";
import { RULES } from "../rules.js";
import { checklist } from "../ui/checklist.js";
import { choice, entry, toggle } from "../ui/fields.js";
import { methodOf } from "./penalty.js";
import { expertSections, penaltyFields, termsSection } from "./penalty-settings.js";
import { chosen, encode, firstNames, offered } from "./predictors.js";
import { GIVEN, ruleOf, rulesFor } from "./request.js";

/** @param {Dataset} dataset @param {Suggestion | undefined} suggestion @returns {State} */
export function defaults(dataset, suggestion) {
  const request = suggestion?.method === "path" ? suggestion.request : undefined;
  const names = firstNames(dataset, suggestion);
  return { x: encode(dataset, new Set(names)), cv: request && !request.cv ? "off" : "" };
}

/** The response and a list of predictors. @param {Dataset} dataset @param {State} reset What a new response resets.
 * @param {string[]} methods The page's.
 */
export const dataSection = (dataset, reset, methods, offer = offered) => ({
  title: "Data",
  fields: [
    responseField(dataset, (y) => ({ ...withResponse(dataset, y), ...reset })),
    ...familyFields(dataset, reset, () => methods),
    checklist({
      label: "Predictors",
      offered: (state) => offer(dataset, state),
      chosen: (state) => chosen(dataset, state, offer),
      changes: (names) => ({ x: encode(dataset, names) }),
    }),
  ],
});

/** @param {Dataset} dataset @param {{state: State}} store @param {() => PenalisedFit | undefined} current The fit on show.
 * @returns {Section[]}
 */
export function sections(dataset, store, current) {
  /** A rule that needs a number starts from the model on show. @param {string} rule */
  function withRule(rule) {
    const field = GIVEN.get(rule);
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
      (state) => rulesFor(state).map((rule) => [rule, RULES[rule]]),
    ),
    entry({ key: "value", label: "Value", when: (state) => GIVEN.has(ruleOf(state)) }, { min: "0", step: "any" }),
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
      ticked: true,
    }),
  ];
  const folds = foldFields(dataset, methodOf, { on: ({ cv }) => cv !== "off", ways: () => [...WAYS, ["off", "Off"]] });
  return [
    dataSection(dataset, { rule: "", value: "" }, ["path", "lars"]),
    { title: "Model", fields: model },
    { title: "Held-out rows", fields: folds, unfolded: (state) => Boolean(state.cv || state.folds) },
    { title: "Columns", fields: columns, unfolded: (state) => Boolean(state.curves || state.standardize) },
    termsSection(dataset, store),
    ...expertSections(),
    weightsSection(dataset, methodOf),
  ];
}
