// The columns that a fit of many predictors does not use, and why.

import { isCensored } from "../family/follow-up.js";
import { isDated, isIdentifier } from "../lib/columns.js";
import { joined } from "../lib/format.js";
import { withRoles } from "../path/predictors.js";

/** @typedef {{name: string, why: string}} LeftOut */

/** The most labels, and the greatest share of missing values, of a column in a first additive model. */
export const [MOST_LABELS, MOST_MISSING] = [12, 0.3];
const NAMED = 5;

/** @param {Column} column @param {Dataset} dataset @param {State} state */
function whyNot(column, { rows }, state) {
  if (column.missing >= rows) return "empty";
  if (column.distinct === 1) return "the same in every row";
  if (column.type === "text") return column.remark ? "read as text: see the Table page" : "text that hardly repeats";
  if (isIdentifier(column)) return "taken for an identifier";
  if (isDated(column) && isCensored(state)) return "dates may tell how long follow-up lasted";
  if (column.missing > MOST_MISSING * rows) return `over ${100 * MOST_MISSING}% missing`;
  if (column.type === "category" && (column.distinct ?? Infinity) > MOST_LABELS) return "many labels";
  return "not chosen";
}

/** Those that are neither `used` as predictors nor have another part.
 * @param {Dataset} dataset @param {State} state @param {string[]} used @returns {LeftOut[]}
 */
export function leftOut(dataset, state, used) {
  const taken = new Set([...used, ...withRoles(state), state.series]);
  return dataset.columns
    .filter(({ name }) => !taken.has(name))
    .map((column) => ({ name: column.name, why: whyNot(column, dataset, state) }));
}

/** @param {LeftOut[]} columns */
export function leftOutText(columns) {
  const parts = [...new Set(columns.map(({ why }) => why))].map((why) => {
    const names = columns.flatMap((one) => (one.why === why ? one.name : []));
    return `${joined(names, NAMED)} (${why})`;
  });
  return parts.length ? `Left out: ${parts.join("; ")}.` : "";
}
