import { spaced } from "../maths/vectors.js";

const REACH = 20;
// The axes' directions are among these, so that a ball's corners come out sharp.
const DIRECTIONS = spaced(0, 2 * Math.PI, 361).map((angle) =>
  [Math.cos(angle), Math.sin(angle)].map((part) => Number(part.toFixed(14))),
);

/** The curve on which a function has a level, by bisection along rays. The function must rise along each.
 * @param {(point: Point) => number} height @param {number} level @param {Point} centre @returns {Point[]}
 */
export function outline(height, level, [x, y]) {
  return DIRECTIONS.map(([across, up]) => {
    let [inside, outside] = [0, REACH];
    for (let halving = 0; halving < 36; halving++) {
      const middle = (inside + outside) / 2;
      if (height([x + middle * across, y + middle * up]) <= level) inside = middle;
      else outside = middle;
    }
    return [x + inside * across, y + inside * up];
  });
}
