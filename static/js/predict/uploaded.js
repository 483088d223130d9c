// New rows from a file, which is kept as a dataset. In the URL, `new_data` is its id.
import { datasetRoute, get, remove, upload } from "../lib/api.js";
import { capabilities } from "../lib/capabilities.js";
import { joined, number } from "../lib/format.js";
import { readAlike } from "./alike.js";

const ROWS = 100_000;

/** @typedef {{names: string[], selects: boolean}} Needs A fit that `selects` needs only those of them that it keeps. */

/** @param {Dataset} dataset @param {Needs} needs */
function requireUsable({ name, rows, columns }, { names: needed, selects }) {
  if (rows > ROWS || rows * columns.length > capabilities.page_cells)
    throw new Error(
      `This page predicts up to ${number(ROWS)} rows and ${number(capabilities.page_cells)} cells. Split ${name}, or use the API.`,
    );
  const names = new Set(columns.map((column) => column.name));
  const absent = needed.filter((one) => !names.has(one));
  // Only the fit can tell which it keeps.
  if (selects && absent.length < needed.length) return;
  if (absent.length) throw new Error(`${name} lacks ${joined(absent)}. Its columns are ${joined([...names])}.`);
  for (const column of columns.filter((one) => needed.includes(one.name) && one.type === "text")) {
    if (column.question)
      throw new Error(
        `In ${name}, ${column.name} has cells such as ${column.question.cells[0]} that can be read two ways. Write dates like 2024-12-31, and numbers without grouping marks.`,
      );
    if (column.dirty)
      throw new Error(
        `In ${name}, ${column.name} has cells that are not ${column.dirty.type}s, such as ${column.dirty.cells[0].text} on line ${column.dirty.cells[0].line}. Mend or empty them.`,
      );
  }
}

/** A file that cannot serve is not kept.
 * @param {File} file @param {Dataset} fitted @param {Needs} needs @param {(share: number) => void} onProgress
 */
export async function uploadRows(file, fitted, needs, onProgress) {
  let dataset = await upload(file, {}, onProgress);
  try {
    dataset = await readAlike(dataset, fitted);
    requireUsable(dataset, needs);
  } catch (error) {
    await remove(datasetRoute(dataset.id));
    throw error;
  }
  return dataset.id;
}

/** All its columns, so that predictions can be downloaded beside them.
 * @param {string} id @param {Needs} needs @param {AbortSignal} signal
 * @returns {Promise<{name: string, columns: [string, Cell[]][]}>}
 */
export async function uploadedColumns(id, needs, signal) {
  /** @type {Dataset} */
  const dataset = await get(datasetRoute(id), signal);
  requireUsable(dataset, needs);
  const page = await get(`${datasetRoute(id)}/rows?limit=${ROWS}`, signal);
  return { name: dataset.name, columns: dataset.columns.map(({ name }) => [name, page.columns[name]]) };
}
