import { save } from "./save.js";

// A spreadsheet may split a line at semicolons or tabs, whatever the quotes say, so a cell can start after those too.
const FORMULA_START = /(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;

/** Numbers keep every digit. Text that a spreadsheet would run gets an apostrophe. @param {Cell | undefined} cell */
const field = (cell) =>
  typeof cell === "string" ? `"${cell.replace(FORMULA_START, "$1'").replaceAll('"', '""')}"` : String(cell ?? "");

/** The byte-order mark tells Excel that it is UTF-8. @param {string} name @param {Sheet} sheet */
export function saveCsv(name, sheet) {
  const lines = sheet.map((row) => `${row.map(field).join(",")}\r\n`);
  save(name, "csv", new Blob(["\ufeff", ...lines], { type: "text/csv" }));
}

/** @param {[name: string, cells: (Cell | undefined)[] | undefined][]} columns Those without cells are left out. @returns {Sheet} */
export function byColumns(columns) {
  const given = columns.filter(([, cells]) => cells);
  const rows = (given[0][1] ?? []).map((_, i) => given.map(([, cells]) => cells?.[i]));
  return [given.map(([name]) => name), ...rows];
}

/** @template {object} Item @param {Item[]} items @param {(keyof Item & string)[]} keys @returns {Sheet} */
export const byRecords = (items, keys) => [
  keys,
  ...items.map((item) => keys.map((key) => /** @type {Cell} */ (item[key]))),
];

/** Like sheets as one, each row led by its sheet's labels. @param {string[]} headings Those of the labels.
 * @param {{labels: string[], sheet: Sheet}[]} parts @returns {Sheet}
 */
export const stacked = (headings, parts) => [
  [...headings, ...parts[0].sheet[0]],
  ...parts.flatMap(({ labels, sheet }) => sheet.slice(1).map((row) => [...labels, ...row])),
];
