// The table beside a fit: its columns and their types, its first rows, and what in it needs attention.
import { div, el, footnote } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { Latest } from "../lib/latest.js";
import { description, isHeldByCells, namesOf, unitOf } from "../lib/reading.js";
import { address } from "../lib/store.js";
import { errorMessage } from "./messages.js";
import { pager } from "./pager.js";
import { firstRows, rowsTitle } from "./rows.js";

const COLUMNS = 40;
/** @type {[title: string, applies: (column: Column) => unknown, words: string][]} */
const CONCERNS = [
  ["Ambiguous", (column) => column.question, ", left as text"],
  ["Odd cells", isHeldByCells, ", left as text"],
  ["Odd cells", (column) => column.dirty && !isHeldByCells(column), ", where they count as missing"],
  ["Labels merged", (column) => column.merged, ""],
];

/** @param {Dataset} dataset */
function attention(dataset) {
  const notes = CONCERNS.flatMap(([title, applies, words]) => {
    const columns = dataset.columns.filter(applies);
    return columns.length ? [[title, namesOf(columns) + words]] : [];
  });
  const skipped = (dataset.format.lines?.skipped ?? [])
    .filter(({ reason }) => reason !== "blank" && reason !== "separator-line")
    .reduce((sum, { count = 0 }) => sum + count, 0);
  if (skipped) notes.push(["Skipped", `${counted(skipped, unitOf(dataset))} of the file`]);
  const lines = notes.map(([title, text]) => el("p", {}, el("strong", {}, title), " ", text));
  return el("div", { className: "message", role: "status", hidden: !notes.length }, ...lines);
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
      show(await firstRows(dataset, offset, COLUMNS, signal));
      pages.show(offset, dataset.columns.length);
    });
  }

  load(0);
  const href = address("table", { data: dataset.id });
  const link = el("a", { className: "button quiet", href }, "Check the reading");
  const head = el("div", {}, div("row", el("h2", {}, rowsTitle(dataset)), link), footnote(description(dataset)));
  return el("section", { id: "preview", className: "card panel preview" }, head, attention(dataset), body, pages.node);
}
