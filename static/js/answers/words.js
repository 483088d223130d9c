// Numbers, places and evidence, as they read in a sentence.
import { columnOf } from "../lib/columns.js";
import { joined, number, pValue } from "../lib/format.js";
import { cellText, isTime, roughTime } from "../lib/times.js";

/** Words for places along a column, with enough digits to tell them apart within its range. @param {Column | undefined} column */
export function placesOn(column) {
  const [low, high] = [Number(column?.min), Number(column?.max)];
  const spare = Math.floor(Math.log10(Math.max(-low, high) / (high - low)));
  const digits = 3 + Math.min(Math.max(spare || 0, 0), 12);
  /** Years and the like take no comma. @param {Cell} x */
  const place = (x) =>
    typeof x === "string"
      ? x.slice(0, column?.type === "date" ? 10 : undefined)
      : isTime(column) && x !== null
        ? roughTime(x, high - low)
        : number(x, digits).replace(/^(-?\d),(?=\d{3}(\.|$))/, "$1");
  return {
    place,
    /** @param {Stretch[]} stretches */
    spans: (stretches) => joined(stretches.map(({ start, end }) => `from ${place(start)} to ${place(end)}`)),
    /** An interval whose ends may run out of the data. @param {Crossing} ends */
    reach: ({ lower, upper }) =>
      `${lower === null ? "the start of the data" : place(lower)} to ${upper === null ? "the end of the data" : place(upper)}`,
  };
}

/** @param {number} p */
export const withP = (p) => (p < 0.001 ? "p\u00a0<\u00a00.001" : `p\u00a0=\u00a0${pValue(p)}`);

/** @param {Value | undefined} p @param {string} x */
export function curvature(p, x) {
  if (p == null) return `This model has no test against a straight line in ${x}.`;
  if (p >= 0.05)
    return `These data do not show that the effect of ${x} is curved (${withP(p)}). That does not show it to be straight.`;
  return `There is ${p < 0.001 ? "strong " : p < 0.01 ? "" : "some "}evidence that the effect of ${x} is not a straight line (${withP(p)}).`;
}

/** @param {Column | undefined} column @param {Cell} value */
export const valueText = (column, value) =>
  typeof value === "number" && !isTime(column) ? String(Number(value.toPrecision(6))) : cellText(column, value);

/** @param {Dataset} dataset @param {Record<string, Cell> | undefined} held @param {string} [except] */
export function heldAt(dataset, held = {}, except) {
  const parts = Object.entries(held).flatMap(([name, value]) =>
    name === except ? [] : `${name} at ${valueText(columnOf(dataset, name), value)}`,
  );
  return parts.length ? `The other columns are held fixed: ${new Intl.ListFormat("en-GB").format(parts)}.` : "";
}
