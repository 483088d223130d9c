// Random terms: their spread in words, and the offer of one.
import { button } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { onScale } from "../story/words.js";
import { termsOf, withTerms } from "./terms.js";

/** @param {TermFit | ClassTerm} term */
export const isRandom = ({ level_count }) => level_count != null;

/** @param {TermFit | ClassTerm} term @param {HasFamily} fit */
export function spreadText({ columns: [column, slope], level_count, sd }, fit) {
  const what =
    slope === undefined ? `The ${number(level_count)} levels of ${column}` : `The slopes on ${slope} of each ${column}`;
  return `${what} vary with a standard deviation of ${number(sd, 3)}${onScale("in", fit)}.`;
}

/** The button for a warning that advises making a category random. @param {Caution} notice @param {Store} store */
export function randomOffer({ code, message }, store) {
  const terms = termsOf(store.state);
  const index = terms.findIndex(({ column }) => message.includes(`'${column}' the kind 'random'`));
  if (code !== "collinear" || index < 0) return undefined;
  const { column } = terms[index];
  function accept() {
    store.set(withTerms(terms.with(index, { kind: "random", column })));
    document.getElementById(`field-kind-${index}`)?.focus({ preventScroll: true });
  }
  return button(`Make ${column} random`, accept, "");
}
