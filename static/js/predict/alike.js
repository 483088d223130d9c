// A file of new rows is read as the fitted dataset was, wherever it leaves a doubt by itself.
import { datasetRoute, post, remove } from "../lib/api.js";
import { columnOf } from "../lib/columns.js";

/** @typedef {(column: Column, own: Column, usual: Format, format: Format) => ColumnOptions | undefined} Rule */

/** @param {Column} column */
const isLabel = ({ type }) => type === "category" || type === "text";
/** @param {Column} column */
const isDate = ({ type }) => type === "date" || type === "datetime";

/** What cannot fail: 01 stays a label, and 01/02/2024 has the dataset's order. @type {Rule} */
function sure(column, own, usual) {
  const { question, merged } = column;
  if (isLabel(own)) return isLabel(column) && !merged ? undefined : { type: "text", merge_labels: false };
  const choice = question && usual[question.option];
  return question?.readings.some((one) => one.choice === choice) ? { [question.option]: choice } : undefined;
}

/** What holds only if every cell can be read so. @type {Rule} */
function likely(column, own, usual, format) {
  if (isDate(own) && isDate(column)) return usual.date_order === "ymd" ? { date_order: "ymd" } : undefined;
  const coded = column.type === "category" && ["stata", "spss"].includes(format.kind);
  const month = column.type === "date" && format.kind === "text";
  const other = isDate(own) ? column.type === "number" : own.type === "number" && (coded || month);
  return other ? { type: own.type } : sure(column, own, usual, format);
}

/** @param {Dataset} rows @param {Dataset} fitted @param {Rule} rule @returns {Promise<Dataset | undefined>} */
async function readBy(rows, fitted, rule) {
  const columns = Object.fromEntries(
    rows.columns.flatMap((column) => {
      const own = columnOf(fitted, column.name);
      const options = own && rule(column, own, fitted.format, rows.format);
      return options ? [[column.name, options]] : [];
    }),
  );
  const { missing } = fitted.options;
  if (!missing && !Object.keys(columns).length) return rows;
  /** @type {Dataset} */
  const again = await post(`${datasetRoute(rows.id)}/readings`, { missing, columns });
  if (rule === sure || !again.columns.some(({ name, dirty }) => dirty && Object.hasOwn(columns, name))) return again;
  await remove(datasetRoute(again.id));
}

/** The reading to use. No other is kept. @param {Dataset} rows @param {Dataset} fitted */
export async function readAlike(rows, fitted) {
  const found = (await readBy(rows, fitted, likely).catch(() => {})) ?? (await readBy(rows, fitted, sure)) ?? rows;
  if (found !== rows) await remove(datasetRoute(rows.id));
  return found;
}
