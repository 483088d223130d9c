/** @param {number} count */
export const indices = (count) => Array.from({ length: count }, (_, i) => i);

/** Evenly spaced, with both ends. @param {number} from @param {number} to @param {number} count */
export const spaced = (from, to, count) =>
  indices(count).map((i) => (i === count - 1 ? to : from + ((to - from) * i) / (count - 1)));

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} values */
export const mean = (values) => sum(values) / values.length;

/** @param {number[]} a @param {number[]} b */
export const dot = (a, b) => a.reduce((total, value, i) => total + value * b[i], 0);

/** @param {number[]} a @param {number[]} b */
export const minus = (a, b) => a.map((value, i) => value - b[i]);

/** The largest magnitude. @param {number[]} values */
export const largest = (values) => Math.max(...values.map(Math.abs));

/** @param {number[]} values @returns {[number, number]} */
export const extent = (values) => [Math.min(...values), Math.max(...values)];

/** @param {number[]} values */
export const argmin = (values) => values.indexOf(Math.min(...values));

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The values moved and scaled to fill [0, 1]. @param {number[]} values */
export function unitScaled(values) {
  const [low, high] = extent(values);
  return values.map((value) => (value - low) / (high - low));
}

/** At most so many of the items, evenly spread, with the first and the last.
 * @template Item @param {Item[]} items @param {number} most
 */
export const thinned = (items, most) =>
  items.length <= most ? items : spaced(0, items.length - 1, most).map((place) => items[Math.round(place)]);
