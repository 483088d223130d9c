import { allows } from "../lib/capabilities.js";
import { columnOf } from "../lib/columns.js";
import { coverageField, familyFields, responseField, weightsSection, withResponse } from "../response.js";
import { choice, columnChoice } from "../ui/fields.js";
import { newTerm, spent } from "./adding.js";
import { termList } from "./editor.js";
import { stepwiseOf } from "./request.js";
import { columnsOf, firstTerms, termsOf, withTerms } from "./terms.js";

/** @param {Dataset} dataset @param {{state: State}} store @returns {Section[]} */
export function sections(dataset, store) {
  /** A response cannot explain itself, so its terms go. @param {string} y */
  function responding(y) {
    const kept = termsOf(store.state).filter((term) => !columnsOf(term).includes(y));
    return {
      ...withResponse(dataset, y),
      ...withTerms(kept.length ? kept : firstTerms(dataset, { ...store.state, y })),
    };
  }
  /** @param {string} name */
  function adding(name) {
    const column = columnOf(dataset, name);
    return withTerms(termsOf(store.state).concat((column && newTerm(dataset, store.state, column)) ?? []));
  }
  const data = [responseField(dataset, responding), ...familyFields(dataset, {}, () => ["additive"])];
  const terms = [
    termList(dataset, store),
    columnChoice(
      {
        key: "add",
        label: "Add a term",
        help: "A column that has a term already is paired with another.",
        exhausted: "Every column that can be used is in the model already.",
        changes: adding,
      },
      dataset.columns.filter(({ distinct, missing }) => distinct !== 1 && missing < dataset.rows),
      undefined,
      (state) => spent(dataset, state),
    ),
  ];
  /** @param {State} state */
  const when = (state) => allows("additive", state, "stepwise");
  const selection = [
    choice({ key: "stepwise", label: "Stepwise", help: "Drops or adds whole terms, one at a time.", when }, [
      ["", "Off: keep every term"],
      ["backward", "Backward"],
      ["forward", "Forward"],
      ["both", "Both ways"],
    ]),
    choice(
      {
        key: "select",
        label: "Choose terms by",
        help: "BIC keeps fewer.",
        when: (state) => Boolean(stepwiseOf(state)),
      },
      [
        ["", "AIC"],
        ["bic", "BIC"],
      ],
    ),
    coverageField(() => "additive"),
  ];
  return [
    { title: "Data", fields: data },
    { title: "Terms", fields: terms },
    { title: "Selection and bands", fields: selection, unfolded: (state) => Boolean(state.stepwise || state.coverage) },
    weightsSection(dataset, () => "additive"),
  ];
}
