// The rows of the smoother matrix, as weights on the data.
import { number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { axis, colour, dots, figure, line, pen, upright } from "../kit/figures.js";
import { curveSource } from "../kit/sample.js";
import { slider } from "../kit/settings.js";
import { times } from "../maths/matrices.js";
import { extent, indices, largest, sum } from "../maths/vectors.js";
import { freedom, matrices, ROWS } from "./matrix.js";

const row = slider({ key: "row", label: "Row", min: 1, max: ROWS, initial: ROWS / 2 });
const [matrixPanel, kernelPanel, fitPanel] = ["matrix", "kernel", "fit"].map((id) => new Panel(id));
fitPanel.node.classList.add("wide");

/** @param {Matrix} S @param {number} i The row to outline. */
function matrixFigure(S, i) {
  const places = indices(S.length).map((k) => k + 1);
  // The corners are far larger than the rest, and would wash it out.
  const top = 1.25 * largest(S[S.length >> 1]);
  const cells = {
    type: "heatmap",
    meta: { role: "matrix" },
    x: places,
    y: places,
    z: S,
    zmin: -top,
    zmax: top,
    colorscale: [
      [0, "rgba(230,120,20,1)"],
      [0.5, "rgba(140,140,140,0.06)"],
      [1, "rgba(30,135,205,1)"],
    ],
    colorbar: { thickness: 10, outlinewidth: 0 },
    hovertemplate: "Row %{y}, column %{x}: %{z:.3f}<extra></extra>",
  };
  const edge = { color: colour(1), width: 1.5 };
  const shapes = [{ type: "rect", xref: "paper", x0: 0, x1: 1, y0: i + 0.5, y1: i + 1.5, line: edge }];
  const down = axis("Row", { autorange: "reversed", showgrid: false });
  return figure([cells], axis("Column", { showgrid: false }), down, { shapes });
}

/** @type {Exhibit} */
export const kernels = {
  id: "kernels",
  live: true,
  settings: [curveSource, freedom, row],
  parts: [matrixPanel.node, kernelPanel.node, fitPanel.node],
  async prepare(state, { signal }) {
    const { sample, S, H, df, limits, note } = await matrices(state, signal);
    const { x, y } = sample;
    const [i, fitted] = [Math.min(row.read(state), x.length) - 1, times(S, y)];
    const [weights, across, shapes] = [S[i], axis(sample.xName), [upright("row", x[i])]];
    const negative = weights.filter((weight) => weight < 0).length;
    return {
      finding:
        `Row ${i + 1} of ${x.length} gives its own point a weight of ${number(weights[i], 3)}, its leverage. The weights ` +
        `add up to ${number(sum(weights))}, and ${negative} of them ${negative === 1 ? "is" : "are"} negative. ` +
        `Applied to y they give ${number(fitted[i])}, the fit at ${number(x[i])}.`,
      note,
      limits,
      draw() {
        matrixPanel.show(
          "The matrix S",
          matrixFigure(S, i),
          "Blue is positive and orange negative. The chosen row is outlined.",
        );
        const rows = [
          line("kernel", x, weights, pen(0), { name: "Smoothing spline", mode: "lines+markers", marker: { size: 4 } }),
          line("projection", x, H[i], { ...pen(1), width: 1.5 }, { name: "Projection" }),
        ];
        kernelPanel.show(
          `Row ${i + 1} as a kernel`,
          figure(rows, across, axis("Weight"), { shapes }),
          `The projection is least squares on a natural spline with ${df} parameters.`,
        );
        const heaviest = extent(weights)[1];
        const size = weights.map((weight) => 4 + 10 * Math.sqrt(Math.max(weight, 0) / heaviest));
        const traces = [
          dots("data", x, y, { size, line: { width: 0 } }),
          line("fit", x, fitted, pen(0)),
          dots("chosen", [x[i]], [fitted[i]], { size: 12, symbol: "diamond", color: colour(1) }),
        ];
        fitPanel.show(
          "The fit is S times y",
          figure(traces, across, axis(sample.yName), { shapes }),
          "The diamond is a weighted average of the points. The larger a point, the more it counts.",
        );
      },
    };
  },
};
