// The natural spline through three movable points: solved here from its equations, and fitted by the engine.
import { number } from "../../lib/format.js";
import { Board, fixedFigure } from "../kit/board.js";
import { fitCurve } from "../kit/engine.js";
import { colour, DASHED, line } from "../kit/figures.js";
import { store } from "../kit/lesson.js";
import { action, within } from "../kit/settings.js";
import { Sheet } from "../kit/sheet.js";
import { solve } from "../maths/matrices.js";
import { largest, spaced } from "../maths/vectors.js";
import { equations, valueAt, written } from "./equations.js";

const START = [-1, 1, 1, 3, 2, 0];
const RANGES = { x: [-3, 4], y: [-3, 6] };
const [LEFT, RIGHT, GAP] = [-2.5, 3.5, 0.2];

/** @param {State} state @returns {Point[]} */
function pointsOf(state) {
  const given = (state.points ?? "").split("_");
  let min = LEFT;
  return [0, 1, 2].map((i) => {
    const x = within(given[2 * i], { min, max: RIGHT - (2 - i) * GAP, step: 0.1, initial: START[2 * i] });
    min = x + GAP;
    return [x, within(given[2 * i + 1], { min: -2.5, max: 5.5, step: 0.1, initial: START[2 * i + 1] })];
  });
}

const board = new Board("through", RANGES, ["Point 1", "Point 2", "Point 3"], (i, [x, y], done) => {
  const points = pointsOf(store.state);
  points[i] = [Math.min(x, (points[i + 1]?.[0] ?? Infinity) - GAP), y];
  const allowed = pointsOf({ points: points.flat().join("_") });
  store[done ? "set" : "draft"]({ points: allowed.flat().join("_") });
});
const sheet = new Sheet("equations", false);

/** @type {Setting} */
const reset = board.following(
  action("Put the points back", ["points"], () => ({ points: "" })),
  pointsOf,
);

/** @type {Exhibit} */
export const threePoints = {
  id: "three-points",
  live: true,
  settings: [reset],
  parts: [board.node, sheet.node],
  async prepare(state, { signal }) {
    const points = pointsOf(state);
    const [x, y] = [points.map((point) => point[0]), points.map((point) => point[1])];
    const system = equations(points);
    const solution = solve(
      system.map(({ row }) => row),
      system.map(({ equals }) => equals),
    );
    const cubics = [solution.slice(0, 4), solution.slice(4)];
    const inside = [...spaced(x[0], x[1], 41), ...spaced(x[1], x[2], 41).slice(1)];
    const [grid, across] = [[RANGES.x[0], ...inside, RANGES.x[1]], spaced(RANGES.x[0], RANGES.x[1], 141)];
    const { mean } = (await fitCurve("smoothing-spline", { x, y }, grid, { lambda: 0 }, signal)).predictions;
    const apart = largest(inside.map((place, i) => valueAt(cubics[Number(place > x[1])], place) - mean[i + 1]));
    const [first, second] = cubics.map((cubic) => written(cubic, ["", "x", "x²", "x³"]));
    return {
      finding:
        `The equations give p₁(x) = ${first} and p₂(x) = ${second}. Between the points, they and the engine’s ` +
        `interpolating spline differ by ${apart < 1e-9 ? "less than a billionth" : `up to ${number(apart, 2)}`}.`,
      draw() {
        const whole = cubics.map((cubic, k) => {
          const values = across.map((place) => valueAt(cubic, place));
          return line("cubic", across, values, { color: colour(k + 1), width: 1.5, dash: k ? "2px,3px" : DASHED });
        });
        board.show(
          "The spline and its two cubics",
          fixedFigure([...whole, line("spline", grid, mean, { color: colour(0), width: 3 })], RANGES, ["x", "y"]),
          "Solid: the engine’s spline. Dashed: p₁. Dotted: p₂. Drag a point, or Tab to it and use the arrow keys.",
        );
        sheet.show(
          "The eight equations",
          ["Condition", "Equation"],
          system.map(({ says, row, equals }) => [says, `${written(row)} = ${written([equals], [""])}`]),
          `For the points ${points.map((point) => `(${point.join(", ").replaceAll("-", "−")})`).join(", ")}.`,
        );
      },
    };
  },
};
