// The table beside a fit: its columns and their types, and its first rows.
import { valueText } from "../answers/words.js";
import { div, el, footnote } from "../lib/dom.js";
import { Latest } from "../lib/latest.js";
import { description } from "../lib/reading.js";
import { address } from "../lib/store.js";
import { isTime } from "../lib/times.js";
import { rowTicks } from "../reading/ticks.js";
import { errorMessage } from "./messages.js";
import { more } from "./more.js";
import { pager } from "./pager.js";
import { firstRows, rowsTitle } from "./rows.js";

const COLUMNS = 40;

/** The Table page has every digit. @param {Column} column @param {Cell} cell */
const shortened = (column, cell) =>
  typeof cell === "number" && !Number.isInteger(cell) && !isTime(column) ? Number(valueText(column, cell)) : cell;

/** @param {Dataset} dataset @param {import("../reading/options.js").Reread} reread */
export function preview(dataset, reread) {
  const ticks = rowTicks(dataset, reread);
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
      show(ticks.addTo(await firstRows(dataset, offset, COLUMNS, signal, 0, shortened), 0));
      pages.show(offset, dataset.columns.length);
    });
  }

  load(0);
  const href = address("table", { data: dataset.id });
  const link = el("a", { className: "button quiet", href }, "Check the reading");
  const head = div("row", footnote(description(dataset)), link);
  const card = el("section", { id: "preview", className: "card panel preview" }, head, body, ticks.node, pages.node);
  return Object.assign(more(rowsTitle(dataset), "Before any filter, and rounded", card), { id: "first-rows" });
}
