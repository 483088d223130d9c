// The table as it was read: its columns and their types, its first rows, and the upload's warnings.
/** @import { Cell, Column, Dataset } from "../types.js" */
import { datasetRoute, get } from "../lib/api.js";
import { isNumber } from "../lib/columns.js";
import { el } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { Latest } from "../lib/latest.js";
import { errorMessage, warningMessages } from "./messages.js";
import { pager } from "./pager.js";
import { table } from "./table.js";

const ROWS = 50;
const COLUMNS = 40;
const DELIMITERS = new Map([
  [",", "commas"],
  [";", "semicolons"],
  ["\t", "tabs"],
  [" ", "spaces"],
]);

/** @param {Dataset} dataset */
function description({ rows, column_count, format }) {
  const separator = format.delimiter && `split at ${DELIMITERS.get(format.delimiter) ?? format.delimiter}`;
  const reading = format.kind === "text" ? [format.encoding?.toUpperCase(), separator] : [format.kind];
  return [`${counted(rows, "row")} × ${counted(column_count, "column")}`, ...reading].filter(Boolean).join(" · ");
}

/** @param {Column} column */
function heading(column) {
  const note = column.missing ? `${column.type}, ${number(column.missing)} missing` : column.type;
  return { title: column.name, note, hint: column.remark, numeric: isNumber(column) };
}

/** @param {Dataset} dataset */
export function preview(dataset) {
  let body = el("div");
  /** @param {HTMLDivElement} node */
  const show = (node) => {
    body.replaceWith(node);
    body = node;
  };
  const latest = new Latest((error) => show(el("div", {}, errorMessage("No preview", error))));
  const pages = pager("Columns", COLUMNS, load);

  /** @param {number} offset */
  function load(offset) {
    latest.run(async (signal) => {
      const query = `limit=${ROWS}&column_offset=${offset}&column_limit=${COLUMNS}`;
      /** @type {{columns: Record<string, Cell[]>}} */
      const page = await get(`${datasetRoute(dataset.id)}/rows?${query}`, signal);
      // The order comes from the description: an object puts keys that look like numbers first.
      const columns = dataset.columns.slice(offset, offset + COLUMNS);
      const rows = Array.from({ length: Math.min(ROWS, dataset.rows) }, (_, i) =>
        columns.map(({ name }) => page.columns[name][i]?.toString() ?? null),
      );
      show(table("The first rows", columns.map(heading), rows));
      pages.show(offset, dataset.columns.length);
    });
  }

  load(0);
  return el(
    "section",
    { id: "preview", className: "card panel preview" },
    el(
      "div",
      {},
      el("h2", {}, dataset.rows > ROWS ? `The first ${ROWS} rows` : "The table"),
      el("p", { className: "note" }, description(dataset)),
    ),
    el("div", { className: "messages" }, ...warningMessages(dataset.warnings)),
    body,
    pages.node,
  );
}
