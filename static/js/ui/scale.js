// Between a Plotly axis's values and the screen.
import { moment } from "../lib/format.js";

/** @typedef {{pixel: (value: Cell) => number, value: (pixel: number) => number | string, from: number, to: number}} Scale */

/** `from` and `to` are the pixels of the ends of its range. Values are given to no more digits than a pixel can tell.
 * @param {Attributes} axis @param {number} from @param {number} to @returns {Scale}
 */
export function scaleOf({ type, range }, from, to) {
  const [low, high] = type === "date" ? range.map(moment) : range;
  const step = (high - low) / (to - from);
  return {
    from,
    to,
    pixel(value) {
      if (value === null) return Number.NaN;
      const place = type === "date" ? moment(value) : type === "log" ? Math.log10(Number(value)) : Number(value);
      return from + (place - low) / step;
    },
    value(pixel) {
      const place = low + (pixel - from) * step;
      if (type === "date") return new Date(place).toISOString().slice(0, Math.abs(step) < 1000 ? 23 : 19);
      const value = type === "log" ? 10 ** place : place;
      const grain = 10 ** Math.floor(Math.log10(Math.abs(step) * (type === "log" ? value : 1)));
      return Number((Math.round(value / grain) * grain).toPrecision(15));
    },
  };
}
