// Clock and elapsed times, which the API holds as seconds.
/** @import { Scale } from "./digits.js" */

import { familyOf } from "./capabilities.js";
import { columnOf } from "./columns.js";
import { amounts, chances, ratios } from "./digits.js";
import { number } from "./format.js";

/** @typedef {{shown_as?: "time" | null} | undefined} Shown */

const TIME = /^([-−+])?(\d+):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?(?:\s?([ap])\.?m\.?)?$/i;

/** @param {Shown} column */
export const isTime = (column) => column?.shown_as === "time";

/** The response, if what is fitted to it is a time too. @param {Dataset} dataset @param {State} state */
export function timedResponse(dataset, state) {
  const column = columnOf(dataset, state.y);
  return isTime(column) && !familyOf(state).binary && !state.offset ? column : undefined;
}

/** Such as 08:10 or 26:00:00.5, which read back as they were. Unless `full`, 0 seconds are left out.
 * @param {number} seconds
 */
export function timeText(seconds, decimals = 3, full = false) {
  if (!(Math.abs(seconds) < 1e12)) return number(seconds);
  const size = Math.abs(seconds).toFixed(decimals);
  const [whole, fraction] = [Math.floor(Number(size)), size.split(".")[1]?.replace(/0+$/, "")];
  const parts = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  const shown = parts.slice(0, full || fraction || parts[2] ? 3 : 2).map((part) => String(part).padStart(2, "0"));
  return `${seconds < 0 && Number(size) ? "-" : ""}${shown.join(":")}${fraction ? `.${fraction}` : ""}`;
}

/** A time or a number of seconds as it was typed, or NaN. 12:30.5 is minutes and seconds. @param {string} text */
export function secondsOf(text) {
  const [, sign, first, second, third, fraction, half] = text.trim().match(TIME) ?? [];
  if (!first) return text.trim() ? Number(text) : Number.NaN;
  if (half && Number(first) > 12) return Number.NaN;
  const lead = half ? (Number(first) % 12) + (/p/i.test(half) ? 12 : 0) : Number(first);
  const whole = (60 * lead + Number(second)) * (fraction && !third ? 1 : 60) + Number(third ?? 0);
  return Number(`${sign && sign !== "+" ? "-" : ""}${whole}${fraction?.replace(",", ".") ?? ""}`);
}

/** To the minute, the second or less: about a thousandth of `range`. @param {number} seconds @param {number} range */
export function roughTime(seconds, range) {
  if (range >= 4 * 3600) return timeText(Math.round(seconds / 60) * 60);
  return timeText(seconds, range > 300 ? 0 : range > 30 ? 1 : range > 3 ? 2 : 3, true);
}

/** A cell as it is written in a field or a table. @param {Shown} column @param {unknown} cell */
export const cellText = (column, cell) =>
  isTime(column) && typeof cell === "number" ? timeText(cell, 6) : String(cell ?? "");

/** A column's cells, with seconds in all if any has them. @param {Shown} column @param {(Cell | undefined)[]} cells */
export function cellTexts(column, cells) {
  const full = isTime(column) && cells.some((cell) => Number(cell) % 60);
  return cells.map((cell) =>
    isTime(column) && typeof cell === "number" ? timeText(cell, 6, full) : (cell?.toString() ?? null),
  );
}

/** @type {Scale} */
function times(width) {
  const decimals = width > 0 ? Math.min(Math.max(1 - Math.floor(Math.log10(width)), 0), 6) : 2;
  return (value) => (typeof value === "number" ? timeText(value, decimals, true) : "–");
}

/** For the fitted values of a response, or differences of them. @param {Shown} column @returns {Scale} */
export const amountsOf = (column) => (isTime(column) ? times : amounts);

/** For the fitted means of a family. @param {Shown} column @param {HasFamily} holder @returns {Scale} */
export const meansOf = (column, holder) =>
  familyOf(holder).binary ? chances : familyOf(holder).censored ? ratios : amountsOf(column);

const STEPS = [
  ...[0.001, 0.01, 0.1].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
  ...[1, 60].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => unit * count)),
  ...[1, 2, 3, 6, 12].map((count) => 3600 * count),
  ...[0, 1, 2, 3, 4, 5, 6].flatMap((power) => [1, 2, 5].map((count) => 86_400 * count * 10 ** power)),
];

/** The least round stretch of time that is at least so long. @param {number} seconds */
export const roundStep = (seconds) => STEPS.find((step) => step >= seconds) ?? seconds;
