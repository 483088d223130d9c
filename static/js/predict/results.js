// New rows beside their predictions.
/** @import { Outputs, OutputWriter, Predicting } from "./outputs.js" */

import { familyOf } from "../lib/capabilities.js";
import { percent, prose } from "../lib/format.js";
import { cellTexts } from "../lib/times.js";
import { outcome } from "../story/words.js";
import { table } from "../ui/table.js";
import { columnsOf, kindsIn } from "./outputs.js";

/** @typedef {{row: number, group: string, values: Outputs}} Line */

export const SHOWN = 50;

/** What the numbers are. @param {Pick<Fit, "family" | "event"> & {coverage?: Value}} fit @param {State} state @param {Line[]} lines */
export function legendOf(fit, state, lines) {
  const { classes, centiles, horizons, banded, observed } = kindsIn(lines[0].values);
  const { binary, censored } = familyOf(fit);
  return prose(
    horizons.length && "A risk is the chance of the event by that time.",
    classes.length
      ? `A prediction is the likeliest class of ${state.y}, with the chance of each.`
      : censored
        ? "The prediction is the relative hazard: the row’s, over that of an average row."
        : `A prediction is ${binary ? "" : "the mean of "}${outcome(fit, state)}.`,
    censored && state.strata && "It compares rows only within a stratum, since each has its own baseline.",
    banded ? `Intervals are ${percent(Number(fit.coverage))}.` : "This method gives no interval.",
    centiles.length && `Centiles are those of ${state.y} itself.`,
    centiles.length &&
      (observed && lines.some(({ values }) => values.get("observed_centile") != null)
        ? "An observation’s centile is the percentage of like rows that lie under it."
        : `Give a row its ${state.y} to see which centile that is on.`),
    lines.some(({ values }) => values.get("prediction") == null) &&
      "A row with a missing value that the fit does not fill, or a label that the fit never saw, gets none.",
  );
}

/** A line for each row, from its own group's fit. Without groups of their own, rows get a line for every fit.
 * @param {Predicting[]} fits @param {Cell[] | undefined} groups @returns {Line[]}
 */
export function linesOf(fits, groups) {
  const parts = fits.map(columnsOf);
  // A group may lack a class.
  const names = [...new Set(parts.flatMap((own) => [...own.keys()]))];
  /** @param {number} row @param {number} index */
  const line = (row, index) => ({
    row,
    group: fits[index]?.label ?? "",
    values: new Map(names.map((name) => [name, parts[index]?.get(name)?.[row]])),
  });
  const places = new Map(fits.map(({ label }, i) => [label, i]));
  return (parts[0].get("prediction") ?? []).flatMap((_, row) =>
    groups ? line(row, places.get(String(groups[row])) ?? -1) : fits.map((_, i) => line(row, i)),
  );
}

/** @param {Line[]} lines @param {[string, Cell[]][]} columns @param {string | undefined} by A column to add for the groups. @returns {Sheet} */
export const sheetOf = (lines, columns, by) => [
  [...columns.map(([name]) => name), ...(by ? [by] : []), ...lines[0].values.keys()],
  ...lines.map(({ row, group, values }) => [
    ...columns.map(([, cells]) => cells[row]),
    ...(by ? [group] : []),
    ...values.values(),
  ]),
];

/** The first lines: the predictions, then the file's first column, which may name its rows, and the model's own.
 * @param {Sheet} sheet @param {number} count How many of its last columns are predictions. @param {(Cell | undefined)[]} used
 * @param {Pick<Input, "name" | "shown_as">[]} columns @param {OutputWriter} write
 */
export function resultTable([names, ...rows], count, used, columns, write) {
  /** @template T @param {T[]} cells */
  const turned = (cells) => [
    ...cells.slice(-count),
    ...cells
      .slice(0, -count)
      .filter((_, i) => !i || used.includes(names[i]))
      .slice(0, 30),
  ];
  const cells = rows.slice(0, SHOWN).map(turned);
  const headings = turned(names).map((name, i) => ({
    title: String(name),
    numeric: i < count && cells.every((row) => typeof row[i] !== "string"),
  }));
  const outputs = cells.map((row) => new Map(headings.slice(0, count).map(({ title }, j) => [title, row[j]])));
  const texts = headings.map(({ title }, j) => {
    const own = cells.map((row) => row[j]);
    if (j < count) return outputs.map((row) => write(row, title));
    return cellTexts(
      columns.find(({ name }) => name === title),
      own,
    );
  });
  const lines = cells.map((_, i) => texts.map((own) => own[i]));
  return table("Predictions", headings, lines);
}
