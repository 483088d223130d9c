// Numbers, places and evidence, as they read in a sentence.
import { columnOf } from "../lib/columns.js";
import { precise, widthAmong, widthOf } from "../lib/digits.js";
import { joined, pValue } from "../lib/format.js";
import { amountsOf, cellText, isTime, roughTime } from "../lib/times.js";

/** @param {Column | undefined} column */
const widthAlong = (column) => widthAmong([Number(column?.min), Number(column?.max)]);

/** Years and the like take no comma. @param {string} text */
const bare = (text) => text.replace(/^(-?\d),(?=\d{3}(\.|$))/, "$1");

/** Words for places along a column, with enough digits to tell them apart within its range. @param {Column | undefined} column */
export function placesOn(column) {
  const width = widthAlong(column);
  /** @param {Cell} x */
  const place = (x) =>
    typeof x === "string"
      ? x.slice(0, column?.type === "date" ? 10 : undefined)
      : isTime(column) && x !== null
        ? roughTime(x, 10 * width)
        : bare(precise(x, width, 3)).replace(/(\.\d*[1-9])0+$|\.0+$/, "$1");
  return {
    place,
    /** @param {Stretch[]} stretches */
    spans: (stretches) => joined(stretches.map(({ start, end }) => `from ${place(start)} to ${place(end)}`)),
    /** A place, and its interval, whose ends may run out of the data. @param {Crossing} found */
    located({ x, lower, upper }) {
      const interval = [x, lower, upper].map((one) => (typeof one === "number" ? one : null));
      const own = widthOf(interval);
      const write = amountsOf(column)(Math.min(own || width, width), interval);
      const rough = typeof x === "string" || (isTime(column) && !(own < width / 10));
      const [at, from, to] = [x, lower, upper].map((one, i) => (rough ? place(one) : bare(write(interval[i]))));
      return [
        at,
        `${lower === null ? "the start of the data" : from} to ${upper === null ? "the end of the data" : to}`,
      ];
    },
  };
}

/** Heights that are told together, each as finely as the band beside it and the curve's range warrant. They share their
 * decimals unless their bands are far apart in width.
 * @param {Curve} curve @param {{x: Cell, mean: Value}[]} points @param {import("../lib/digits.js").Scale} scale
 */
export function heightsOn({ x, mean, lower, upper }, points, scale) {
  const range = 10 * widthAmong(mean) || Infinity;
  const widths = points.map((point) => {
    const i = x.findIndex((at) => /** @type {number} */ (at) >= /** @type {number} */ (point.x));
    const band = widthOf([mean.at(i), lower.at(i), upper.at(i)]);
    return Math.min(band > 1e-6 * range ? band : range / 100, range);
  });
  const narrowest = Math.min(...widths);
  return points.map(({ mean: own }, i) => scale(widths[i] < 10 * narrowest ? narrowest : widths[i], [own])(own));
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
  typeof value === "number" && !isTime(column)
    ? String(Number(precise(value, widthAlong(column), 6).replaceAll(",", "")))
    : cellText(column, value);

/** @param {Dataset} dataset @param {Record<string, Cell> | undefined} held @param {string} [except] */
export function heldAt(dataset, held = {}, except) {
  const parts = Object.entries(held).flatMap(([name, value]) =>
    name === except ? [] : `${name} at ${valueText(columnOf(dataset, name), value)}`,
  );
  return parts.length ? `The other columns are held fixed: ${new Intl.ListFormat("en-GB").format(parts)}.` : "";
}

/** Such a curve leaves no noise to judge it by. @param {{warnings: Caution[]}} fit */
export const interpolates = ({ warnings }) => warnings.some(({ code }) => code === "interpolates");

export const INTERPOLATES = "the curve passes through its rows, so it cannot tell a real change from noise.";
