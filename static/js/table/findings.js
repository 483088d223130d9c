// What the user should decide or know: ambiguous columns, dirty cells and merged labels.
/** @import { Reread } from "./options.js" */
import { button, div, el, footnote } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { CHOICES, isHeldByCells, namesOf, unitOf } from "../lib/reading.js";
import { pager } from "../ui/pager.js";
import { columnOptions, withAnswer, withColumns } from "./options.js";

/** @typedef {(text: string, options: () => ReadOptions) => HTMLElement} Action A button for another reading. */

const PAGE = 4;
const DAYS = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

/** A value spelt so that it cannot itself be read two ways. @param {Cell} value */
function spelt(value) {
  if (value === null) return "missing";
  if (typeof value === "number") return String(value);
  const [day, time = ""] = value.split("T");
  return `${DAYS.format(new Date(day))} ${time}`.trim();
}

/** @param {string} text */
const literal = (text) => el("code", {}, text);

/** @param {boolean} open Whether it awaits a decision. @param {string} title @param {string} note @param {(Node | string)[]} parts */
function finding(open, title, note, ...parts) {
  const heading = el("div", {}, el("h2", {}, title), footnote(note));
  return el("section", { className: open ? "card panel finding open" : "card panel finding" }, heading, ...parts);
}

/** @param {Dataset} dataset @param {Column[]} columns All that ask it. @param {Action} action */
function question(dataset, columns, action) {
  const { option, cells, readings } = /** @type {Question} */ (columns[0].question);
  const sides = readings.map(({ choice, values }) => {
    const items = cells.map((cell, i) => el("li", {}, literal(cell), " is ", el("b", {}, spelt(values[i]))));
    const answer = action(CHOICES[option].get(choice) ?? choice, () => withAnswer(dataset, option, choice));
    return el("div", {}, el("ul", {}, ...items), answer);
  });
  const title =
    option === "decimal"
      ? `Which is the decimal mark in ${namesOf(columns)}?`
      : `Which part of the date comes first in ${namesOf(columns)}?`;
  const scope =
    columns.length > 1
      ? `These cells are from “${columns[0].name}”, and your answer holds for all ${number(columns.length)} columns.`
      : "The column stays text until you choose.";
  return finding(true, title, `The file does not settle it. ${scope}`, div("sides", ...sides));
}

/** @param {Dataset} dataset @param {Column} column @param {Column[]} held All that dirty cells keep as text. @param {Action} action */
function dirtyCells(dataset, column, held, action) {
  const { type, count, cells } = /** @type {Dirty} */ (column.dirty);
  const items = cells.map(({ line, text }) =>
    el("li", {}, el("span", { className: "note" }, `${unitOf(dataset)} ${number(line)}`), " ", literal(text)),
  );
  if (count > cells.length) items.push(el("li", { className: "note" }, `and ${number(count - cells.length)} more`));
  const list = el("ul", { className: "cells" }, ...items);
  const title = `“${column.name}” has ${counted(count, "cell")} unlike its ${type === "number" ? "numbers" : "dates"}`;
  if (!isHeldByCells(column)) return finding(false, title, "Treated as missing.", list);
  /** @param {Column[]} columns */
  const asMissing = (columns) => () => withColumns(dataset, columns, ({ dirty }) => ({ type: dirty?.type }));
  const asCategories = () => withColumns(dataset, [column], () => ({ type: "category" }));
  const actions = div(
    "choices",
    action("Treat as missing", asMissing([column])),
    action("Use as categories", asCategories),
  );
  if (held.length > 1 && column === held[0])
    actions.append(action(`Missing in all ${number(held.length)} such columns`, asMissing(held)));
  return finding(true, title, "The column stays text until you choose.", list, actions);
}

/** @param {Dataset} dataset @param {Column} column @param {Action} action */
function mergedLabels(dataset, column, action) {
  const merges = /** @type {Merge[]} */ (column.merged);
  const items = merges.map(({ level, spellings }) =>
    el("li", {}, ...spellings.flatMap((text) => [literal(text), " "]), "are read as ", el("b", {}, level)),
  );
  // Outer spaces are always dropped, so only letter case can keep labels apart.
  const separable =
    columnOptions(dataset).get(column.name)?.merge_labels !== false &&
    merges.some(({ level, spellings }) => spellings.some((text) => text.trim() !== level));
  const apart = action("Keep them apart", () => withColumns(dataset, [column], () => ({ merge_labels: false })));
  return finding(
    false,
    `Labels were merged in “${column.name}”`,
    `They differ only in ${separable ? "letter case or " : ""}outer spaces.`,
    el("ul", { className: "merges" }, ...items),
    separable ? div("choices", apart) : "",
  );
}

/** Those that await a decision come first. @param {Dataset} dataset @param {Reread} reread */
export function findings(dataset, reread) {
  /** @type {Action} */
  const action = (text, options) => {
    const node = button(text, () => reread(options(), (message) => node.closest("section")?.append(message)), "");
    return node;
  };
  const { columns } = dataset;
  const held = columns.filter(isHeldByCells);
  const mended = columns.filter((column) => column.dirty && !isHeldByCells(column));
  // Each is built only when its page shows, since every one of 20,000 columns may have something.
  const builders = [
    ...["date_order", "decimal"]
      .map((option) => columns.filter((column) => column.question?.option === option))
      .filter((asking) => asking.length)
      .map((asking) => () => question(dataset, asking, action)),
    ...[...held, ...mended].map((column) => () => dirtyCells(dataset, column, held, action)),
    ...columns.filter(({ merged }) => merged).map((column) => () => mergedLabels(dataset, column, action)),
  ];
  const list = div("findings");
  const pages = pager("Findings", PAGE, show);
  /** @param {number} offset */
  function show(offset) {
    list.replaceChildren(...builders.slice(offset, offset + PAGE).map((build) => build()));
    pages.show(offset, builders.length);
  }
  show(0);
  return builders.length ? [list, pages.node] : [];
}
