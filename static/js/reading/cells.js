// What the reader made of cells: ambiguous columns, dirty cells and merged labels.
/** @import { Action, Topic } from "./finding.js" */
import { div, el } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { CHOICES, isHeldByCells, namesOf } from "../lib/reading.js";
import { choices, finding, literal, place, rest, topic } from "./finding.js";
import { columnOptions, withAnswer, withColumns } from "./options.js";

const DAYS = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

/** A value spelt so that it cannot itself be read two ways. @param {Cell} value */
function spelt(value) {
  if (value === null) return "missing";
  if (typeof value === "number") return String(value);
  const [day, time = ""] = value.split("T");
  return `${DAYS.format(new Date(day))} ${time}`.trim();
}

/** @param {Dataset} dataset @param {{count: number, cells: DirtyCell[]}} found */
export function cellList(dataset, { count, cells }) {
  const items = cells.map(({ line, text }) => el("li", {}, place(dataset, line), " ", literal(text)));
  return el("ul", { className: "cells" }, ...items, rest(count, cells.length));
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
  const dirty = /** @type {Dirty} */ (column.dirty);
  const list = cellList(dataset, dirty);
  const kind = dirty.type === "number" ? "numbers" : "dates";
  const title = `“${column.name}” has ${counted(dirty.count, "cell")} unlike its ${kind}`;
  /** @param {Column["type"] | null} type */
  const as = (type) => () => withColumns(dataset, [column], () => ({ type }));
  if (!isHeldByCells(column))
    return finding(false, title, "Treated as missing.", list, choices(action("Leave it as text", as(null))));
  const allMissing = () => withColumns(dataset, held, ({ dirty }) => ({ type: dirty?.type }));
  const actions = choices(
    action("Treat as missing", as(dirty.type)),
    action("Use as categories", as("category")),
    held.length > 1 && column === held[0]
      ? action(`Missing in all ${number(held.length)} such columns`, allMissing)
      : "",
  );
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
    separable ? choices(apart) : "",
  );
}

/** @param {Dataset} dataset @param {Action} action @returns {Topic[]} */
export function undecidedColumns(dataset, action) {
  const held = dataset.columns.filter(isHeldByCells);
  const unclear = dataset.columns.filter((column) => column.question);
  const askers = ["date_order", "decimal"]
    .map((option) => unclear.filter((column) => column.question?.option === option))
    .filter((asking) => asking.length);
  return [
    ...topic(askers, `left ${namesOf(unclear, 2)} as text, since the cells can be read two ways`, (asking) =>
      question(dataset, asking, action),
    ),
    ...topic(held, `left ${namesOf(held, 2)} as text, because of odd cells`, (one) =>
      dirtyCells(dataset, one, held, action),
    ),
  ];
}

/** @param {Dataset} dataset @param {Action} action @returns {Topic[]} */
export function changedCells(dataset, action) {
  const mended = dataset.columns.filter((column) => column.dirty && !isHeldByCells(column));
  const count = mended.reduce((sum, { dirty }) => sum + (dirty?.count ?? 0), 0);
  const merged = dataset.columns.filter((column) => column.merged);
  return [
    ...topic(mended, `made ${counted(count, "odd cell")} missing`, (one) => dirtyCells(dataset, one, [], action)),
    ...topic(merged, `merged labels in ${namesOf(merged, 2)}`, (one) => mergedLabels(dataset, one, action)),
  ];
}
