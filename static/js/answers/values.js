// The values that a question is asked about: as typed, or else round ones within the data.

import { moment, typedNumber } from "../lib/format.js";
import { cellText, isTime, roundStep, secondsOf, timeText } from "../lib/times.js";

const KEYS = ["at", "reference", "target"];

/** @param {number} value @param {number} range @param {Column} [column] */
function round(value, range, column) {
  if (isTime(column)) return timeText(Math.round(value / roundStep(range / 30)) * roundStep(range / 30));
  if (!(range > 0)) return String(value);
  const step = 10 ** Math.floor(Math.log10(range / 5));
  return String(Number((Math.round(value / step) * step).toPrecision(12)));
}

/** Halfway from the column's middle to one of its ends. @param {Column} column @param {"min" | "max"} end */
function within(column, end) {
  if (column.distinct === 2) return cellText(column, column[end]);
  if (column.type === "number")
    return round((Number(column.mean) + Number(column[end])) / 2, Number(column.max) - Number(column.min), column);
  const middle = (moment(column.min) + moment(column.max)) / 2;
  return new Date((middle + moment(column[end])) / 2).toISOString().slice(0, column.type === "date" ? 10 : 19);
}

/** The column over the stretch that the curves cover. Rows that lack a value, or other groups, may reach further.
 * @param {Column} column @param {Curves} curves @returns {Column}
 */
function covered(column, { fits }) {
  /** @param {Cell | undefined} cell */
  const place = (cell) => (column.type === "number" ? Number(cell) : moment(cell));
  const grids = fits.flatMap(({ curve, along = column.name }) => (curve && along === column.name ? [curve.x] : []));
  const [starts, ends] = [0, -1].map((i) => grids.map((x) => x.at(i)).sort((a, b) => place(a) - place(b)));
  // One short group must not draw the values into a corner of the others.
  const shared = place(ends[0]) - place(starts.at(-1)) > (place(ends.at(-1)) - place(starts[0])) / 4;
  const [min, max] = shared ? [starts.at(-1), ends[0]] : [starts[0], ends.at(-1)];
  const inside = (/** @type {"min" | "max"} */ end) => {
    const text = within(column, end);
    const value = place(isTime(column) ? secondsOf(text) : text);
    return place(min) <= value && value <= place(max);
  };
  if (!(place(min) < place(max)) || (inside("min") && inside("max"))) return column;
  return { ...column, min, max, mean: (place(min) + place(max)) / 2 };
}

/** @param {Curves} curves @param {Column | undefined} response */
function midway({ fits }, response) {
  const means = fits[0].curve?.mean.filter((mean) => mean !== null) ?? [];
  const [low, high] = [Math.min(...means), Math.max(...means)];
  return means.length ? round((low + high) / 2, high - low, response) : "";
}

/** Typed values belong to the columns named in `about`, and lapse when those change.
 * @param {State} state @param {Column} column @param {Curves} curves @param {Column | undefined} response
 */
export function valuesFor(state, column, curves, response) {
  const about = `${state.y}~${column.name}`;
  const typed = !state.about || state.about === about ? state : {};
  return {
    at: typed.at || within(covered(column, curves), "max"),
    reference: typed.reference || within(covered(column, curves), "min"),
    target: typed.target || midway(curves, response),
    /** @type {State} What must be stored along with a newly typed value. */
    kept: { ...Object.fromEntries(KEYS.map((key) => [key, typed[key]])), about },
  };
}

/** @param {Column} column @param {string} text */
export function cellOf(column, text) {
  if (column.type !== "number") return text;
  const [value, kind] = isTime(column) ? [secondsOf(text), "time, such as 08:10"] : [typedNumber(text), "number"];
  if (!Number.isFinite(value)) throw new Error(`'${text}' is not a ${kind}. Give a value of ${column.name}.`);
  return value;
}
