// Numbers, places and evidence, as they read in a sentence.
/** @import { Cell, Stretch, Value } from "../types.js" */
import { number, pValue } from "../lib/format.js";

const LISTED = 6;

/** A value of a column. Years and the like take no comma. @param {Cell} x */
export const place = (x) =>
  typeof x === "string" ? x : Math.abs(x ?? 0) < 1e4 ? number(x, 3).replace(",", "") : number(x, 3);

/** @param {string[]} parts */
export function joined(parts) {
  const shown = parts.length > LISTED ? [...parts.slice(0, LISTED), `${parts.length - LISTED} more`] : parts;
  return new Intl.ListFormat("en-GB").format(shown);
}

/** @param {Stretch[]} stretches */
export const spans = (stretches) => joined(stretches.map(({ start, end }) => `from ${place(start)} to ${place(end)}`));

/** An interval of x, whose ends may run out of the data. @param {{lower: Cell, upper: Cell}} ends */
export const reach = ({ lower, upper }) =>
  `${lower === null ? "the start of the data" : place(lower)} to ${upper === null ? "the end of the data" : place(upper)}`;

/** @param {number} p */
export const withP = (p) => (p < 0.001 ? "p < 0.001" : `p = ${pValue(p)}`);

/** @param {Value | undefined} p @param {string} x */
export function curvature(p, x) {
  if (p === null || p === undefined) return `This model has no test against a straight line in ${x}.`;
  if (p >= 0.05)
    return `These data do not show that the effect of ${x} is curved (${withP(p)}). That does not show it to be straight.`;
  return `There is ${p < 0.001 ? "strong " : p < 0.01 ? "" : "some "}evidence that the effect of ${x} is not a straight line (${withP(p)}).`;
}

/** @param {Record<string, Cell> | undefined} held @param {string} [except] */
export function heldAt(held = {}, except) {
  const parts = Object.entries(held).flatMap(([name, value]) =>
    name === except ? [] : `${name} at ${typeof value === "number" ? Number(value.toPrecision(6)) : value}`,
  );
  return parts.length ? `The other columns are held fixed: ${joined(parts)}.` : "";
}
