// What the numbers of a model with interactions stand for.
import { footnote } from "../lib/dom.js";
import { joined, prose } from "../lib/format.js";
import { columnsOf, termsOf } from "./terms.js";

/** What a tensor holds. Other terms get nothing. @param {TermFit | ClassTerm} term */
export function surfaceText({ name, columns, main_effects: held }) {
  if (!held) return "";
  const apart = columns.filter((column) => !held.includes(column));
  if (!held.length)
    return `${name} is a pure interaction: what ${joined(columns)} do together, beyond their main effects.`;
  return `${name} holds the main effect${apart.length ? "" : "s"} of ${joined(held)} as well as the interaction${apart.length ? `, but not that of ${apart[0]}` : ""}.`;
}

/** For under the table of tests. @param {(TermFit | ClassTerm)[]} terms @param {State} state */
export function interactionNote(terms, state) {
  const words = prose(
    ...terms.map(surfaceText),
    terms.some(({ main_effects: held }) => held?.length === 0) &&
      "If its columns are correlated, a pure interaction can take up a main effect’s curve, and its p is then too small.",
    termsOf(state).some(({ kind }) => kind === "interaction") &&
      "Beside an interaction, a main effect is tested at one value of the other column: a straight line’s mean, or a category’s baseline. Coefficients, like the intercept, are for that column at 0, as in R.",
  );
  return words && footnote(words);
}

/** A main effect's panel is of one value of the columns that it is multiplied by. @param {TermFit} term @param {State} state */
export function heldText({ columns: [own, ...more] }, state) {
  const others = termsOf(state)
    .flatMap((term) => (term.kind === "interaction" ? [columnsOf(term)] : []))
    .flatMap((names) => (names.includes(own) ? names.filter((name) => name !== own) : []));
  return !more.length && others.length > 0 && `It changes with ${joined([...new Set(others)])}, held as in its test.`;
}
