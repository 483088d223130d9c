// Piecewise polynomials, as degree and continuity rise.
import { post } from "../../lib/api.js";
import { counted, number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { fitCurve, real } from "../kit/engine.js";
import { axis, colour, dots, figure, GREY, line, padded, upright } from "../kit/figures.js";
import { curveSample, curveSource } from "../kit/sample.js";
import { menu, slider } from "../kit/settings.js";
import { transposed } from "../maths/matrices.js";
import { extent, indices, largest, spaced, sum, unitScaled } from "../maths/vectors.js";

const PER_PIECE = 40;
const DEGREES = ["Constant", "Linear", "Quadratic", "Cubic"];
const JOINS = ["Nothing", "Value", "Value and slope", "Value, slope, curvature"];

const degree = slider({ key: "degree", label: "Degree", min: 0, max: 3, initial: 3, text: (d) => DEGREES[d] });
const knotCount = slider({ key: "knots", label: "Knots", min: 1, max: 6, initial: 2 });
const continuity = menu({ key: "continuity", label: "Pieces agree in" }, (state) =>
  JOINS.slice(0, degree.read(state) + 1).map((text, i) => [String(i - 1), text]),
);
/** @param {State} state */
const isSpline = (state) => degree.read(state) > 0 && Number(continuity.read(state)) === degree.read(state) - 1;
/** @type {Options} */
const BASES = [
  ["piecewise", "Truncated powers"],
  ["bspline", "B-splines"],
];
const basis = menu({ key: "basis", label: "Basis", when: isSpline }, (state) =>
  BASES.slice(0, isSpline(state) ? 2 : 1),
);
const [fitPanel, basisPanel] = ["fit", "basis"].map((id) => new Panel(id, { tall: true }));

/** Knots that share the distinct x evenly, each halfway between two. @param {number[]} x @param {number} count */
function knotsFor(x, count) {
  const distinct = [...new Set(x)];
  const places = indices(count).map((k) => Math.round(((k + 1) * distinct.length) / (count + 1)));
  return places.map((i) => (distinct[i - 1] + distinct[i]) / 2);
}

/** A grid for each piece. It stops just short of the next knot, which belongs to the next piece.
 * @param {number[]} x @param {number[]} knots
 */
function pieceGrids(x, knots) {
  const ends = [x[0], ...knots, extent(x)[1]];
  return indices(knots.length + 1).map((k) => spaced(ends[k], ends[k + 1] - 1e-6 * (ends[k + 1] - ends[k]), PER_PIECE));
}

/** Values over all the pieces, with a gap at each knot so that a jump is not drawn as a wall. @param {number[]} values */
const parted = (values) => values.flatMap((value, i) => (i && i % PER_PIECE === 0 ? [null, value] : [value]));

/** Every basis function on the pieces' grids, with the one that the API leaves to the intercept.
 * @param {number[]} x @param {State} state @param {AbortSignal} signal
 */
async function basisFunctions(x, state, signal) {
  // Powers of a year or a price all look like the same straight line, so the basis is that of x scaled to [0, 1].
  const t = unitScaled(x);
  const [kind, knots] = [basis.read(state), knotsFor(t, knotCount.read(state))];
  const joined = kind === "piecewise" ? { continuity: Number(continuity.read(state)) } : {};
  const term = { kind, column: "t", degree: degree.read(state), knots, ...joined };
  /** @type {BasisMatrix} */
  const reply = await post("basis", { data: { t }, x: term, at: { t: pieceGrids(t, knots).flat() } }, signal);
  const matrix = reply.matrix.map((row) => row.map(real));
  if (kind === "bspline") return transposed(matrix.map((row) => [1 - sum(row), ...row]));
  return transposed(matrix.map((row) => [1, ...row])).map((values) => values.map((one) => one / largest(values)));
}

/** @type {Exhibit} */
export const joins = {
  id: "joins",
  live: true,
  settings: [curveSource, degree, continuity, knotCount, basis],
  parts: [fitPanel.node, basisPanel.node],
  async prepare(state, { signal }) {
    const sample = await curveSample(state, { most: 400 }, signal);
    const [d, c, count] = [degree.read(state), Number(continuity.read(state)), knotCount.read(state)];
    const [parameters, distinct] = [d + 1 + count * (d - c), new Set(sample.x).size];
    if (parameters > distinct) {
      throw new Error(
        `These pieces have ${parameters} parameters, but ${sample.xName} has only ${distinct} different values. ` +
          "Take fewer knots or a lower degree, or make the pieces agree in more.",
      );
    }
    const knots = knotsFor(sample.x, count);
    const grids = pieceGrids(sample.x, knots);
    const [grid, term] = [grids.flat(), { kind: "piecewise", column: "x", degree: d, continuity: c, knots }];
    const [fit, functions] = await Promise.all([
      fitCurve("regression-spline", sample, grid, { x: term }, signal),
      basisFunctions(sample.x, state, signal),
    ]);
    const pieces = grids.map((_, k) => fit.predictions.mean.slice(k * PER_PIECE, (k + 1) * PER_PIECE));
    const jumps = pieces.slice(1).map((piece, k) => piece[0] - pieces[k][PER_PIECE - 1]);
    const known = c < 0 && !pieces.flat().some(Number.isNaN);
    const bsplines = basis.read(state) === "bspline";
    const [across, shapes] = [axis(sample.xName), knots.map((knot) => upright("knot", knot))];
    return {
      finding:
        `${count + 1} pieces × ${counted(d + 1, "coefficient")} − ${counted(count, "knot")} × ` +
        `${counted(c + 1, "condition")} = ${counted(functions.length, "parameter")}. ` +
        `The residual sum of squares is ${number(fit.deviance)}.` +
        (known ? ` The largest jump at a knot is ${number(largest(jumps), 3)}.` : ""),
      note: sample.note,
      warnings: fit.warnings.filter(({ code }) => code === "collinear"),
      draw() {
        const drawn = pieces.map((piece, k) => line("piece", grids[k], piece, { color: colour(k % 2), width: 2.75 }));
        const up = axis(sample.yName, { range: padded(sample.y, 0.15) });
        fitPanel.show(
          isSpline(state) ? `A ${DEGREES[d].toLowerCase()} spline` : `${DEGREES[d]} pieces`,
          figure([dots("data", sample.x, sample.y), ...drawn], across, up, { shapes }),
          "The least-squares fit. Dotted lines mark the knots.",
        );
        /** @param {number} j */
        const tint = (j) => {
          if (bsplines) return colour(j);
          return j > d ? colour(Math.floor((j - d - 1) / (d - c))) : GREY;
        };
        const curves = functions.map((values, j) =>
          line("basis", parted(grid), parted(values), { color: tint(j), width: 1.75 }),
        );
        basisPanel.show(
          `Its ${counted(functions.length, "basis function")}`,
          figure(curves, across, axis("Value"), { shapes }),
          bsplines
            ? `Each is above 0 on at most ${d + 1} pieces, and together they add up to 1.`
            : "Grey: the powers of x. Each knot adds those of one colour. All are scaled to reach 1.",
        );
      },
    };
  },
};
