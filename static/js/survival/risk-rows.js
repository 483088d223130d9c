// The rows that the table of risks is about.

import { canBeStatus, statusValues, strataOf } from "../family/follow-up.js";
import { columnOf } from "../lib/columns.js";
import { kept } from "../rows/kept.js";

/** A few round values within the curve. @param {Cell[]} x @returns {Cell[]} */
function marksOn(x) {
  if (typeof x[0] !== "number") return [0, 1, 2, 3, 4].map((i) => x[Math.round((i * (x.length - 1)) / 4)]);
  const [low, high] = [x[0], Number(x.at(-1))];
  const unit = 10 ** Math.floor(Math.log10((high - low) / 7));
  const step = unit * Number([1, 2, 5, 10].find((one) => (high - low) / (one * unit) <= 7));
  const [first, last] = [Math.ceil(low / step), Math.floor(high / step)];
  return Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

/** Those to give risks at. None, if they are not known. @param {Column} column @param {CoxFit} fit */
export const valuesOf = (column, fit) =>
  labelsOf(column, fit).map((value) => (column.type === "number" ? Number(value) : value));

/** @param {Column} column @param {CoxFit} fit @returns {Cell[]} */
function labelsOf(column, { along, curve, ratios, kaplan_meier }) {
  const compared = (ratios ?? []).filter((one) => one.column === column.name);
  if (compared[0]?.kind === "level") return [compared[0].against, ...compared.map(({ value }) => value)];
  if (kaplan_meier?.by === column.name) return kaplan_meier.curves.map(({ level }) => level);
  if (statusValues(column).length === column.distinct && canBeStatus(column)) return statusValues(column);
  if (column.name === along) return marksOn(curve?.x ?? []);
  return compared.length && column.type === "number" ? marksOn([Number(column.min), Number(column.max)]) : [];
}

/** The row that the risks are of. A fit with no curve holds nothing, so its baselines stand in.
 * @param {Dataset} dataset @param {CoxFit} fit @param {State} state @returns {Record<string, Cell>}
 */
export function typicalRow(dataset, fit, state) {
  const names = [...(fit.ratios ?? []).map(({ column }) => column), ...strataOf(state)];
  const firsts = names
    .flatMap((name) => columnOf(kept(dataset, state), name) ?? [])
    .map((column) => [column.name, valuesOf(column, fit)[0] ?? column.levels?.[0] ?? column.min]);
  return { ...Object.fromEntries(firsts), ...fit.held, ...fit.reference };
}
