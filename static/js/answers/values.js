// The values that a question is asked about: as typed, or else round ones within the data.

import { moment } from "../lib/format.js";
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
    at: typed.at || within(column, "max"),
    reference: typed.reference || within(column, "min"),
    target: typed.target || midway(curves, response),
    /** @type {State} What must be stored along with a newly typed value. */
    kept: { ...Object.fromEntries(KEYS.map((key) => [key, typed[key]])), about },
  };
}

/** @param {Column} column @param {string} text */
export function cellOf(column, text) {
  if (column.type !== "number") return text;
  const [value, kind] = isTime(column) ? [secondsOf(text), "time, such as 08:10"] : [Number(text), "number"];
  if (!Number.isFinite(value)) throw new Error(`'${text}' is not a ${kind}. Give a value of ${column.name}.`);
  return value;
}
