// New rows from a file, which is read as any dataset is. In the URL, `new_data` is its id.
/** @import { Cell, Dataset } from "../types.js" */
import { datasetRoute, get } from "../lib/api.js";
import { number } from "../lib/format.js";

const ROWS = 100_000;
const CELLS = 2_000_000;

/** All its columns, so that predictions can be downloaded beside them.
 * @param {string} id @param {string[]} needed @param {AbortSignal} signal
 * @returns {Promise<{name: string, columns: [string, Cell[]][]}>}
 */
export async function uploadedColumns(id, needed, signal) {
  /** @type {Dataset} */
  const { name, rows, columns } = await get(datasetRoute(id), signal);
  if (rows > ROWS || rows * columns.length > CELLS)
    throw new Error(
      `This page predicts up to ${number(ROWS)} rows and ${number(CELLS)} cells. Split ${name}, or use the API.`,
    );
  const doubtful = columns.find((column) => needed.includes(column.name) && column.remark && column.type === "text");
  if (doubtful) throw new Error(`${doubtful.remark} Mend it in the file, and upload that.`);
  const page = await get(`${datasetRoute(id)}/rows?limit=${ROWS}`, signal);
  return { name, columns: columns.map((column) => [column.name, page.columns[column.name]]) };
}
