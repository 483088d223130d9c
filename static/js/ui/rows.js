import { datasetRoute, get } from "../lib/api.js";
import { isNumber } from "../lib/columns.js";
import { number } from "../lib/format.js";
import { cellTexts } from "../lib/times.js";
import { table } from "./table.js";

export const ROWS = 50;

/** @param {Column} column */
function heading(column) {
  const type = column.shown_as ?? column.type;
  const note = column.missing ? `${type}, ${number(column.missing)} missing` : type;
  return { title: column.name, note, numeric: isNumber(column) };
}

/** @param {Dataset} dataset */
export const rowsTitle = ({ rows }) => (rows > ROWS ? `The first ${ROWS} rows` : "The table");

/** The first rows from the row `first` on, for `count` columns from `offset`.
 * @param {Dataset} dataset @param {number} offset @param {number} count @param {AbortSignal} signal
 * @param {(column: Column, cell: Cell) => Cell} [shown]
 */
export async function firstRows(dataset, offset, count, signal, first = 0, shown = (_, cell) => cell) {
  const query = `offset=${first}&limit=${ROWS}&column_offset=${offset}&column_limit=${count}`;
  /** @type {RowsPage} */
  const page = await get(`${datasetRoute(dataset.id)}/rows?${query}`, signal);
  // The order comes from the description: an object puts keys that look like numbers first.
  const columns = dataset.columns.slice(offset, offset + count);
  const texts = columns.map((column) =>
    cellTexts(
      column,
      page.columns[column.name].map((cell) => shown(column, cell)),
    ),
  );
  const rows = Array.from({ length: Math.min(ROWS, dataset.rows - first) }, (_, i) => texts.map((own) => own[i]));
  return table("Rows of the table", columns.map(heading), rows);
}
