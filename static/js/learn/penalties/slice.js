// A flat cut through a penalty's ball and the contours of the loss.
import { fixedFigure } from "../kit/board.js";
import { colour, dots, line } from "../kit/figures.js";
import { outline } from "./outline.js";
import { excessLoss } from "./problem.js";

export const RANGES = { x: [-3, 3], y: [-3, 3] };
export const SYMBOLS = ["b₁", "b₂", "b₃"];

/** The plane through the solution b in which only b₁ and coefficient j vary. `cuts` is whether the
 * contour through b enters the ball.
 * @param {{penalty: Penalty, b: number[], z: number[], correlation: number}} problem @param {number} j
 */
export function slice({ penalty, b, z, correlation }, j) {
  /** @param {Point} point */
  const whole = ([first, other]) => b.with(0, first).with(j, other);
  /** @param {Point} point */
  const loss = (point) => excessLoss(whole(point), z, correlation);
  /** With b₂ held away from z₂, the best b₁ makes up for it. @type {Point} */
  const centre = [j === 1 ? z[0] : z[0] - correlation * (b[1] - z[1]), z[j]];
  const [least, reached] = [loss(centre), loss([b[0], b[j]])];
  const ball = outline((point) => penalty.value(whole(point)), penalty.value(b), [0, 0]);
  /** @param {number} size */
  const contour = (size) => outline(loss, least + size ** 2 * (reached - least), centre);
  /** @param {string} role @param {Point[]} points @param {Attributes} style @param {Attributes} [more] */
  const drawn = (role, points, style, more) =>
    line(
      role,
      points.map(([x]) => x),
      points.map(([, y]) => y),
      style,
      { hovertemplate: "", hoverinfo: "skip", ...more },
    );
  const traces = [
    drawn("ball", ball, { color: colour(0), width: 2 }, { fill: "toself", fillcolor: colour(0, 0.18) }),
    ...[0.5, 1.5, 2].map((size) => drawn("contour", contour(size), { color: colour(1, 0.35), width: 1 })),
    drawn("touching", contour(1), { color: colour(1), width: 2 }),
    dots("solution", [b[0]], [b[j]], { color: colour(2), size: 12 }),
  ];
  const cuts = ball.some((point) => loss(point) < reached - 1e-6);
  return { cuts, figure: fixedFigure(traces, RANGES, [SYMBOLS[0], SYMBOLS[j]]) };
}
