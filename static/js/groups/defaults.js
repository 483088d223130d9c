import { defaults as curveDefaults } from "../curve/settings.js";
import { followUpColumns } from "../family/follow-up.js";
import { canGroup, isAxis } from "../lib/columns.js";

const ID_LIKE = /(^|[^a-z])(id|code|key|group|sensor|device|station|site|subject|unit)s?($|[^a-z])/i;
const ROWS_EACH = 4;

/** Of the columns that leave each group a few rows: one named like an id, else labels, and then the one with most values.
 * @param {Dataset} dataset @param {State} state
 */
function likelyGroup({ columns, rows }, state) {
  const taken = [state.y, state.weights, state.trials, state.offset, ...followUpColumns(state)];
  /** @param {Column} column */
  const count = ({ distinct, min, max }) => distinct ?? Number(max) - Number(min) + 1;
  /** @param {Column} column */
  const rank = (column) =>
    (count(column) * ROWS_EACH <= rows ? 3 : 0) + (ID_LIKE.test(column.name) ? 2 : 0) + (isAxis(column) ? 0 : 2);
  return columns
    .filter((column) => canGroup(column) && !taken.includes(column.name))
    .filter((column) => !isAxis(column) || column.distinct || ID_LIKE.test(column.name))
    .sort((a, b) => rank(b) - rank(a) || count(b) - count(a))[0]?.name;
}

/** @param {Dataset} dataset @param {State} state @param {Suggestion | undefined} suggestion @returns {State} */
export function defaults(dataset, state, suggestion) {
  const by = state.by || likelyGroup(dataset, state);
  const others = { ...dataset, columns: dataset.columns.filter(({ name }) => name !== by) };
  const { x } = curveDefaults(others, state, suggestion?.request.x === by ? undefined : suggestion);
  return x ? { x, by } : curveDefaults(dataset, state, suggestion);
}
