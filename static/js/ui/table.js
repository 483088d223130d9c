import { el } from "../lib/dom.js";

/** @typedef {{title: string, note?: string, hint?: string, numeric?: boolean}} Heading */

/** Headings of columns of numbers. @param {string[]} titles */
export const numeric = (...titles) => titles.map((title) => ({ title, numeric: true }));

/** A table in a box that the keyboard can scroll. A null cell is a missing value.
 * @param {string} label @param {(Heading | string)[]} columns @param {(Node | string | null)[][]} rows
 */
export function table(label, columns, rows) {
  /** @type {Heading[]} */
  const headings = columns.map((one) => (typeof one === "string" ? { title: one } : one));
  const classes = headings.map(({ numeric }) => (numeric ? "numeric" : ""));
  const head = headings.map(({ title, note, hint }, i) =>
    el("th", { scope: "col", className: classes[i], title: hint ?? title }, title, note ? el("small", {}, note) : ""),
  );
  /** @param {Node | string | null} value @param {number} i */
  const cell = (value, i) => {
    const title = typeof value === "string" && value.length > 20 ? value : "";
    return el("td", { className: classes[i], title }, value ?? el("span", { className: "missing" }, "–"));
  };
  const body = el("tbody", {}, ...rows.map((row) => el("tr", {}, ...row.map(cell))));
  const grid = el("table", {}, el("thead", {}, el("tr", {}, ...head)), body);
  return el("div", { className: "scroll", tabIndex: 0, role: "region", ariaLabel: label }, grid);
}

/** A table of which no column may be missed. On a phone each row wraps, with its headings beside its cells.
 * @type {typeof table}
 */
export function foldingTable(label, columns, rows) {
  const node = table(label, columns, rows);
  node.classList.add("folding");
  for (const cell of node.querySelectorAll("td")) {
    const heading = columns[cell.cellIndex];
    cell.dataset.heading =
      typeof heading === "string" ? heading : [heading.title, heading.note ?? []].flat().join(", ");
  }
  return node;
}

/** Key numbers, each under its name. @param {KeyNumbers} entries */
export function stats(entries) {
  const pairs = entries.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value)));
  return el("dl", { className: "stats" }, ...pairs);
}
