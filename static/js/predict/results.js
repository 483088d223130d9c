// New rows beside their predictions.

import { familyOf } from "../lib/capabilities.js";
import { el } from "../lib/dom.js";
import { number, percent, prose } from "../lib/format.js";
import { cellTexts } from "../lib/times.js";
import { outcome } from "../story/words.js";
import { table } from "../ui/table.js";

/** @typedef {{row: number, group: string, values: (Value | undefined)[]}} Line */

export const SHOWN = 50;
const NAMES = ["prediction", "mean_lower", "mean_upper", "observation_lower", "observation_upper"];

/** What the numbers are. @param {Pick<Fit, "family" | "event"> & {coverage?: Value}} fit @param {State} state @param {Line[]} lines */
export const legendOf = (fit, state, lines) =>
  prose(
    `A prediction is ${familyOf(fit).binary ? "" : "the mean of "}${outcome(fit, state)}.`,
    lines[0].values.length > 1 ? `Intervals are ${percent(Number(fit.coverage))}.` : "This method gives no interval.",
    lines.some(({ values }) => typeof values[0] !== "number") &&
      "A row with a missing value, or a label that the fit never saw, gets none.",
  );

/** A line for each row, from its own group's fit. Without groups of their own, rows get a line for every fit.
 * @param {(Pick<Fit, "predictions"> & {label?: string})[]} fits @param {Cell[] | undefined} groups @returns {Line[]}
 */
export function linesOf(fits, groups) {
  const parts = fits.map(({ predictions: p }) =>
    [p?.mean, p?.lower, p?.upper, p?.prediction?.lower, p?.prediction?.upper].filter(Boolean),
  );
  /** @param {number} row @param {number} index */
  const line = (row, index) => ({
    row,
    group: fits[index]?.label ?? "",
    values: parts[0].map((_, k) => parts[index]?.[k]?.[row]),
  });
  const places = new Map(fits.map(({ label }, i) => [label, i]));
  return (parts[0][0] ?? []).flatMap((_, row) =>
    groups ? line(row, places.get(String(groups[row])) ?? -1) : fits.map((_, i) => line(row, i)),
  );
}

/** @param {Line[]} lines @param {[string, Cell[]][]} columns @param {string | undefined} by A column to add for the groups. @returns {Sheet} */
export const sheetOf = (lines, columns, by) => [
  [...columns.map(([name]) => name), ...(by ? [by] : []), ...NAMES.slice(0, lines[0].values.length)],
  ...lines.map(({ row, group, values }) => [
    ...columns.map(([, cells]) => cells[row]),
    ...(by ? [group] : []),
    ...values,
  ]),
];

/** @param {Line} line @param {typeof number} amount */
export function wordsOf({ values: [mean, ...ends] }, amount) {
  const spans = ["Mean", "New observation"].flatMap((name, i) =>
    typeof ends[2 * i] === "number"
      ? el("small", {}, `${name}: ${amount(ends[2 * i])} to ${amount(ends[2 * i + 1])}`)
      : [],
  );
  return [el("strong", {}, amount(mean)), ...spans];
}

/** The first lines: the predictions, then the file's first column, which may name its rows, and the model's own.
 * @param {Sheet} sheet @param {number} count How many of its last columns are predictions. @param {(Cell | undefined)[]} used
 * @param {Pick<Input, "name" | "shown_as">[]} columns @param {typeof number} amount
 */
export function resultTable([names, ...rows], count, used, columns, amount) {
  /** @template T @param {T[]} cells */
  const turned = (cells) => [
    ...cells.slice(-count),
    ...cells
      .slice(0, -count)
      .filter((_, i) => !i || used.includes(names[i]))
      .slice(0, 30),
  ];
  const headings = turned(names).map((name, i) => ({ title: String(name), numeric: i < count }));
  const cells = rows.slice(0, SHOWN).map(turned);
  const texts = headings.map(({ title, numeric }, j) => {
    const own = cells.map((row) => row[j]);
    if (numeric) return own.map((cell) => (typeof cell === "number" ? amount(cell) : null));
    return cellTexts(
      columns.find(({ name }) => name === title),
      own,
    );
  });
  const lines = cells.map((_, i) => texts.map((own) => own[i]));
  return table("Predictions", headings, lines);
}
