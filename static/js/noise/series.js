// The step of a series, in words.
import { columnOf } from "../lib/columns.js";
import { counted, number } from "../lib/format.js";

const DAY = 86_400;
/** In seconds, longest first. @type {[name: string, length: number, slack: number][]} */
const UNITS = [
  ["year", 365.25 * DAY, 0.003],
  ["quarter", 91.3 * DAY, 0.03],
  ["month", 30.4 * DAY, 0.08],
  ["week", 7 * DAY, 0],
  ["day", DAY, 0],
  ["hour", 3600, 0],
  ["minute", 60, 0],
];

/** A time as so many of its largest whole unit. @param {number} seconds @returns {[count: number, unit: string]} */
function inUnits(seconds) {
  for (const [name, length, slack] of UNITS) {
    const count = Math.round(seconds / length);
    // Five weeks are no month, so only one of an uneven unit is taken loosely.
    if (count && Math.abs(seconds / length - count) <= (count > 1 ? Math.min(slack, 0.02) : slack) + 1e-9)
      return [count, name];
  }
  return [seconds, "second"];
}

/** A column of numbers has a unit only if it is named for one.
 * @param {Dataset | undefined} dataset @param {CorrelationUsed} series @returns {[count: number, unit?: string]}
 */
function stepOf(dataset, { along, step }) {
  const { type, shown_as } = (dataset && columnOf(dataset, along)) ?? {};
  if (type === "date" || type === "datetime" || shown_as) return inUnits(type === "date" ? step * DAY : step);
  const named = UNITS.find(([name]) => [name, `${name}s`].includes(along.toLowerCase()));
  if (!named) return [step];
  if (Number.isInteger(step)) return [step, named[0]];
  // Months are often written as twelfths of a year.
  const [count, unit] = inUnits(step * named[1]);
  return count === 1 ? [count, unit] : [step];
}

/** Such as "2 weeks", or "0.5". @param {Dataset | undefined} dataset @param {CorrelationUsed} series */
export function stepText(dataset, series) {
  const [count, unit] = stepOf(dataset, series);
  return unit ? counted(count, unit) : number(count, 3);
}

/** The rows that the correlation is between, such as "neighbouring years". @param {Dataset | undefined} dataset @param {CorrelationUsed} series */
export function neighbours(dataset, series) {
  const [count, unit] = stepOf(dataset, series);
  if (count === 1) return unit ? `neighbouring ${unit}s` : `neighbouring rows along ${series.along}`;
  return `rows ${stepText(dataset, series)} apart${unit ? "" : ` in ${series.along}`}`;
}
