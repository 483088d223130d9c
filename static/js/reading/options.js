// The options of a new reading, made from those of the present one.
import { datasetRoute, post, Refusal } from "../lib/api.js";
import { errorMessage } from "../ui/messages.js";

/**
 * Reads the file again and shows the result. If that is refused, `refuse` gets the message to put beside its control.
 * `rows` of the present table, counted from 0, are left out too.
 * @typedef {(options: ReadOptions, refuse: (message: HTMLElement) => void, rows?: number[]) => void} Reread
 */

/** A Map, since a column may be named `__proto__` or `constructor`. @param {Dataset} dataset */
export const columnOptions = ({ options }) => new Map(Object.entries(options.columns ?? {}));

/** @param {object} options */
const anySet = (options) => Object.values(options).some((value) => value !== null);

/** @param {Dataset} dataset */
export function isAdjusted({ options: { columns = {}, skip_lines = [], keep_lines = [], ...others } }) {
  return anySet(others) || [Object.keys(columns), skip_lines, keep_lines].some(({ length }) => length);
}

/** @param {number[]} lines @param {number[]} others */
export function without(lines, others) {
  const gone = new Set(others);
  return lines.filter((line) => !gone.has(line));
}

/** @param {Dataset} dataset @param {number[]} lines @param {"skip_lines" | "keep_lines"} list @returns {ReadOptions} */
export const withLines = ({ options }, lines, list) => ({ ...options, [list]: [...(options[list] ?? []), ...lines] });

/**
 * @param {Dataset} dataset @param {Column[]} columns @param {(column: Column) => ColumnOptions} changes
 * @returns {ReadOptions}
 */
export function withColumns(dataset, columns, changes) {
  const all = columnOptions(dataset);
  for (const column of columns) all.set(column.name, { ...all.get(column.name), ...changes(column) });
  return { ...dataset.options, columns: Object.fromEntries([...all].filter(([, own]) => anySet(own))) };
}

/** @param {Dataset} dataset @param {string} key @param {unknown} value Null to detect it. @returns {ReadOptions} */
export function withOption(dataset, key, value) {
  // Another sheet is another table, with its own header, columns and rows.
  const own = { header_row: null, columns: {}, skip_lines: [], keep_lines: [] };
  if (key === "sheet") return { ...dataset.options, ...own, sheet: /** @type {string} */ (value) };
  // A column's own convention would override the file's.
  const shared = key === "decimal" || key === "date_order";
  return { ...withColumns(dataset, shared ? dataset.columns : [], () => ({ [key]: null })), [key]: value };
}

/** Answers for the whole file, unless that would overrule other columns that show their own convention.
 * @param {Dataset} dataset @param {Convention} option @param {string} choice
 */
export function withAnswer(dataset, option, choice) {
  const others = dataset.columns.some(({ dirty }) => dirty && (dirty.type === "number") === (option === "decimal"));
  if (!dataset.format[option] && !others) return withOption(dataset, option, choice);
  const asking = dataset.columns.filter(({ question }) => question?.option === option);
  return withColumns(dataset, asking, () => ({ [option]: choice }));
}

/**
 * @param {Dataset} dataset @param {ReadOptions} options @param {AbortSignal} signal @param {number[]} [rows] To leave out.
 * @returns {Promise<Dataset>}
 */
export async function readAgain({ id }, options, signal, rows = []) {
  const route = `${datasetRoute(id)}/readings${rows.map((row, i) => `${i ? "&" : "?"}leave_out=${row}`).join("")}`;
  try {
    return await post(route, options, signal);
  } catch (error) {
    // Another header, delimiter or encoding can rename the columns, and what was set for the old ones then lapses.
    if (!(error instanceof Refusal && error.code === "unknown-column")) throw error;
    return post(route, { ...options, columns: {} }, signal);
  }
}

/** @param {unknown} error */
export function refusalMessage(error) {
  const message = errorMessage("Not changed", error);
  message.classList.add("refusal");
  return message;
}

export function clearRefusals() {
  for (const message of document.querySelectorAll(".refusal")) message.remove();
}
