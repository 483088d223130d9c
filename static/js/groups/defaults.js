import { defaults as curveDefaults } from "../curve/settings.js";
import { followUpColumns } from "../family/follow-up.js";
import { canGroup, isAxis, isIdentifier } from "../lib/columns.js";
import { subjectOf } from "../noise/request.js";

const ID_LIKE = /(^|[^a-z])(id|code|key|group|sensor|device|station|site|subject|unit)s?($|[^a-z])/i;
const ROWS_EACH = 4;

/** Of the columns that leave each group a few rows: an identifier, else labels, and then the one with most values.
 * @param {Dataset} dataset @param {State} state @param {unknown} x The suggested one.
 */
function likelyGroup({ columns, rows }, state, x) {
  const taken = [x, state.y, state.weights, state.trials, state.offset, ...followUpColumns(state)];
  /** @param {Column} column */
  const count = ({ distinct, min, max }) => distinct ?? Number(max) - Number(min) + 1;
  /** @param {Column} column */
  const names = (column) => (isIdentifier(column) || ID_LIKE.test(column.name)) && count(column) * 2 <= rows;
  /** @param {Column} column */
  const rank = (column) =>
    (count(column) * ROWS_EACH <= rows ? 3 : 0) + (names(column) ? 2 : 0) + (isAxis(column) ? 0 : 2);
  return columns
    .filter((column) => canGroup(column) && !taken.includes(column.name))
    .filter((column) => !isAxis(column) || column.distinct || names(column))
    .sort((a, b) => rank(b) - rank(a) || count(b) - count(a))[0]?.name;
}

/** @param {Dataset} dataset @param {State} state @param {Suggestion | undefined} suggestion @returns {State} */
export function defaults(dataset, state, suggestion) {
  const subject = subjectOf(state);
  const by =
    state.by || subject || likelyGroup(dataset, state, suggestion?.request.x) || likelyGroup(dataset, state, "");
  const others = { ...dataset, columns: dataset.columns.filter(({ name }) => name !== by) };
  const { x } = curveDefaults(others, state, suggestion?.request.x === by ? undefined : suggestion);
  return x ? { x, by } : curveDefaults(dataset, state, suggestion);
}
