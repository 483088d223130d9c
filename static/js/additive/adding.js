// What Add a term makes of a column.
import { isContinuous } from "../lib/columns.js";
import { withRoles } from "../path/predictors.js";
import { columnsOf, partners, randomTerm, termFor, termsOf } from "./terms.js";

/** With the first other column of the model that it is not yet paired with: a surface, if both are curved.
 * @param {Dataset} dataset @param {State} state @param {Column} column @param {Term[]} terms @returns {Term | undefined}
 */
function pairing(dataset, state, column, terms) {
  const paired = terms.map(columnsOf).flatMap((names) => (names.includes(column.name) ? names : []));
  /** @param {Column} one */
  const alone = (one) => terms.find((term) => term.column === one.name && term.kind !== "random");
  /** @param {Column} one */
  const curved = (one) => isContinuous(one) && !["linear", "category", undefined].includes(alone(one)?.kind);
  /** A product takes no smooth, so it has a line in place of one. @param {Column} one */
  const factor = (one, term = alone(one)) => (!term || ["linear", "smooth"].includes(term.kind) ? one.name : term);
  const open = partners(dataset, state, column.name, "interaction").filter(
    (one) => alone(one) && !paired.includes(one.name),
  );
  const other = curved(column) && open.find(curved);
  if (other) return { kind: "tensor", columns: [column.name, other.name] };
  return open[0] && { kind: "interaction", terms: [factor(column), factor(open[0])] };
}

/** Its own term; or if it has that, one that the model lacks. None if it has another part, or nothing to add.
 * @param {Dataset} dataset @param {State} state @param {Column} column @returns {Term | undefined}
 */
export function newTerm(dataset, state, column, terms = termsOf(state)) {
  if (withRoles(state).includes(column.name)) return undefined;
  const own = terms.filter((term) => term.column === column.name);
  if (!own.length) return termFor(dataset, column);
  if (own.some(({ kind }) => kind !== "random")) return pairing(dataset, state, column, terms);
  const next = randomTerm(dataset, state, column.name);
  return own.some(({ slope }) => slope === next.slope) ? undefined : next;
}

/** The columns of which it can make nothing. @param {Dataset} dataset @param {State} state */
export function spent(dataset, state) {
  const terms = termsOf(state);
  const used = new Set(terms.map(({ column }) => column));
  const full = dataset.columns.filter((one) => used.has(one.name) && !newTerm(dataset, state, one, terms));
  return [...withRoles(state), ...full.map(({ name }) => name)];
}
