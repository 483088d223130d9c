// The contour of the loss that touches the penalty's ball.
/** @import { Attributes, State } from "../../types.js" */
/** @import { Exhibit, Penalty, Point } from "../types.js" */
import { number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { Board, fixedFigure } from "../kit/board.js";
import { colour, dots, line } from "../kit/figures.js";
import { store } from "../kit/lesson.js";
import { menu, slider, within } from "../kit/settings.js";
import { outline } from "./outline.js";
import { ALPHA, elasticNet, GROUP, LAMBDA, LASSO, lq, Q, RIDGE } from "./penalties.js";
import { excessLoss, penalised } from "./problem.js";

const RANGES = { x: [-3, 3], y: [-3, 3] };
const SYMBOLS = ["b₁", "b₂", "b₃"];
const kind = menu({ key: "penalty", label: "Penalty" }, [
  ["lasso", "Lasso, q = 1"],
  ["ridge", "Ridge, q = 2"],
  ["lq", "ℓq, any q"],
  ["elastic-net", "Elastic net"],
  ["group", "Group lasso"],
]);
/** @param {string} name */
const only = (name) => (/** @type {State} */ state) => kind.read(state) === name;
const [lambda, q] = [slider(LAMBDA), slider({ ...Q, when: only("lq") })];
const alpha = slider({ ...ALPHA, when: only("elastic-net") });
const rho = slider({ key: "rho", label: "Correlation ρ", min: -0.9, max: 0.9, step: 0.1, initial: 0.4 });
const third = slider({
  key: "z3",
  label: "Least-squares b₃",
  min: -2.5,
  max: 2.5,
  step: 0.1,
  initial: 1.5,
  when: only("group"),
});

/** @param {State} state @returns {Point} */
function centreOf(state) {
  const range = { min: -2.8, max: 2.8, step: 0.1 };
  return [within(state.z1, { ...range, initial: 2 }), within(state.z2, { ...range, initial: 0.3 })];
}

const board = new Board("ball", RANGES, ["The least-squares point"], (_, [x, y], done) => {
  const [z1, z2] = centreOf({ z1: String(x), z2: String(y) }).map(String);
  store[done ? "set" : "draft"]({ z1, z2 });
});
const sidePanel = new Panel("side-view", { tall: true });
for (const { node } of [board, sidePanel]) node.classList.add("square");

/** @param {State} state @returns {Penalty} */
function penaltyOf(state) {
  /** @type {Record<string, Penalty>} */
  const all = {
    lasso: LASSO,
    ridge: RIDGE,
    lq: lq(q.read(state)),
    "elastic-net": elasticNet(alpha.read(state)),
    group: GROUP,
  };
  return all[kind.read(state)];
}

/** The plane through the solution b in which only b₁ and coefficient j vary.
 * @param {{penalty: Penalty, b: number[], z: number[], correlation: number}} problem @param {number} j
 */
function slice({ penalty, b, z, correlation }, j) {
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
    dots("solution", [b[0]], [b[j]], { color: colour(2), size: 13, symbol: "diamond" }),
  ];
  const cuts = ball.some((point) => loss(point) < reached - 1e-6);
  return { cuts, figure: fixedFigure(traces, RANGES, [SYMBOLS[0], SYMBOLS[j]]) };
}

/** @param {number[]} b */
function zeros(b) {
  const names = SYMBOLS.filter((_, j) => b[j] === 0);
  if (names.length === b.length) return "Every coefficient is 0, so the ball has shrunk to a point.";
  if (!names.length) return "The contour touches a smooth part of the ball, and no coefficient is 0.";
  return `The contour touches a corner, so ${names.join(" and ")} ${names.length > 1 ? "are" : "is"} exactly 0.`;
}

/** @type {Exhibit} */
export const balls = {
  id: "balls",
  live: true,
  settings: [board.following(kind, (state) => [centreOf(state)]), q, alpha, third, lambda, rho],
  follows: ["z1", "z2"],
  parts: [board.node, sidePanel.node],
  async prepare(state, { signal }) {
    const [penalty, correlation] = [penaltyOf(state), rho.read(state)];
    const grouped = penalty === GROUP;
    const z = [...centreOf(state), ...(grouped ? [third.read(state)] : [])];
    const [b] = await penalised([z], correlation, penalty, lambda.read(state), signal);
    const problem = { penalty, b, z, correlation };
    const [top, side] = [slice(problem, 1), grouped ? slice(problem, 2) : undefined];
    /** @param {number[]} values */
    const listed = (values) =>
      `(${values
        .map((value) => number(value || 0, 3))
        .join(", ")
        .replaceAll("-", "−")})`;
    const local =
      "The contour cuts through the ball: below q = 1 the engine finds a local optimum, and here a better one exists.";
    return {
      finding: `The penalty moves least squares from ${listed(z)} to ${listed(b)}. ${top.cuts ? local : zeros(b)}`,
      draw() {
        board.show(
          grouped ? "Within the group" : penalty.name,
          top.figure,
          "The ring is least squares: drag it, or Tab to it and use the arrow keys. The diamond is the engine’s solution." +
            (grouped ? " This is the cut through the ball at its b₃." : ""),
        );
        sidePanel.show("The group against b₃", side?.figure, "The cut through the same ball at the solution’s b₂.");
      },
    };
  },
};
