// The contour of the loss that touches the penalty's ball.
import { number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { Board } from "../kit/board.js";
import { axis, figure, line, padded, pen, upright } from "../kit/figures.js";
import { store } from "../kit/lesson.js";
import { menu, slider, within } from "../kit/settings.js";
import { transposed } from "../maths/matrices.js";
import { indices } from "../maths/vectors.js";
import { ALPHA, elasticNet, GROUP, LAMBDA, LASSO, lq, Q, RIDGE } from "./penalties.js";
import { penalised } from "./problem.js";
import { RANGES, SYMBOLS, slice } from "./slice.js";

/** Every value that the slider can take. */
const LAMBDAS = indices(Math.round(LAMBDA.max / LAMBDA.step)).map((k) => (k + 1) * LAMBDA.step);
/** @type {Record<string, [label: string, make: (state: State) => Penalty]>} */
const KINDS = {
  lasso: ["Lasso, q = 1", () => LASSO],
  ridge: ["Ridge, q = 2", () => RIDGE],
  lq: ["ℓq, any q", (state) => lq(q.read(state))],
  "elastic-net": ["Elastic net", (state) => elasticNet(alpha.read(state))],
  group: ["Group lasso", () => GROUP],
};
const kind = menu({ key: "penalty", label: "Penalty" }, () =>
  Object.entries(KINDS).map(([key, [label]]) => [key, label]),
);
/** @param {string} name */
const only = (name) => (/** @type {State} */ state) => kind.read(state) === name;
const [lambda, q] = [slider(LAMBDA), slider({ ...Q, when: only("lq") })];
const alpha = slider({ ...ALPHA, when: only("elastic-net") });
const rho = slider({ key: "rho", label: "Columns’ correlation", min: -0.9, max: 0.9, step: 0.1, initial: 0.4 });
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
const [sidePanel, pathPanel] = ["side-view", "path"].map((id) => new Panel(id));
for (const { node } of [board, sidePanel, pathPanel]) node.classList.add("square");

/** @param {Penalty} penalty @param {number[]} b */
function contact(penalty, b) {
  if (!b.some(Boolean)) return "Every coefficient is 0, so the ball has shrunk to a point.";
  const names = penalty.corners(b).map((j) => SYMBOLS[j]);
  if (!names.length) return "The contour touches a smooth part of the ball, so nothing holds a coefficient at 0.";
  return `The contour touches a corner, so ${names.join(" and ")} ${names.length > 1 ? "are" : "is"} exactly 0.`;
}

/** @param {number[]} values */
const listed = (values) => `(${values.map((value) => number(value || 0, 3).replace(/^-/, "−")).join(", ")})`;

/** @param {number[][]} path One list of coefficients for each of LAMBDAS. @param {number} strength */
function pathFigure(path, strength) {
  const traces = transposed(path).map((b, j) => line("path", LAMBDAS, b, pen(j), { name: SYMBOLS[j] }));
  const up = axis("Coefficient", { range: padded([-0.1, 0.1, ...path.flat()], 0.04) });
  return figure(traces, axis("λ"), up, { shapes: [upright("lambda", strength)] });
}

/** @type {Exhibit} */
export const balls = {
  id: "balls",
  live: true,
  settings: [board.following(kind, (state) => [centreOf(state)]), q, alpha, third, lambda, rho],
  follows: ["z1", "z2"],
  parts: [board.node, sidePanel.node, pathPanel.node],
  async prepare(state, { signal }) {
    const [, penaltyOf] = KINDS[kind.read(state)];
    const [penalty, correlation, strength] = [penaltyOf(state), rho.read(state), lambda.read(state)];
    const grouped = penalty === GROUP;
    const z = [...centreOf(state), ...(grouped ? [third.read(state)] : [])];
    const [path] = await penalised([z], correlation, penalty, LAMBDAS, signal);
    const b = path[Math.round(strength / LAMBDA.step) - 1];
    const problem = { penalty, b, z, correlation };
    const [top, side] = [slice(problem, 1), grouped ? slice(problem, 2) : undefined];
    const local =
      "The contour cuts through the ball: below q = 1 the engine finds a local optimum, and here a better one exists.";
    return {
      finding: `The penalty moves least squares from ${listed(z)} to ${listed(b)}. ${top.cuts ? local : contact(penalty, b)}`,
      draw() {
        board.show(
          grouped ? "Within the group" : penalty.name,
          top.figure,
          "The ring is least squares: drag it, or Tab to it and use the arrow keys. The dot is the engine’s solution." +
            (grouped ? " This is the cut through the ball at its b₃." : ""),
        );
        sidePanel.show("The group against b₃", side?.figure, "The cut through the same ball at the solution’s b₂.");
        pathPanel.show("As λ grows", pathFigure(path, strength), "The upright line marks the chosen λ.");
      },
    };
  },
};
