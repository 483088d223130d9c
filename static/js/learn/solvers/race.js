// The race of the solvers.
import { isNumber } from "../../lib/columns.js";
import { counted, number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { real } from "../kit/engine.js";
import { axis, colour, figure, GREY, line, pen, plain, upright } from "../kit/figures.js";
import { menu, slider } from "../kit/settings.js";
import { numeric, Sheet } from "../kit/sheet.js";
import { Source } from "../kit/source.js";
import { problemOf, run, scaledPaths } from "./runners.js";

const [FINISH, FLOOR] = [1e-9, 1e-12];
const FINISH_LINE = {
  type: "line",
  xref: "paper",
  x0: 0,
  x1: 1,
  y0: FINISH,
  y1: FINISH,
  line: { color: GREY, width: 1 },
};
const SHARES = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3];
const source = new Source({
  initial: "example-diabetes",
  isResponse: isNumber,
  needs: "columns of numbers",
  curve: false,
});
const strength = slider({
  key: "strength",
  label: "Strength λ",
  min: 0,
  max: SHARES.length - 1,
  initial: 2,
  text: (i) => `${number(100 * SHARES[i])}% of λ max`,
});
const step = menu({ key: "step", label: "Stagewise step ε", initial: "0.005" }, [
  ["0.05", "Long"],
  ["0.005", "Medium"],
  ["0.0005", "Short"],
]);
const [gapPanel, pathsPanel] = ["gaps", "paths"].map((id) => new Panel(id, { tall: true }));
const sheet = new Sheet("finish");

/** @param {PathFit} lars @param {PathFit} stagewise @param {number} bound The solution's ‖b‖₁. */
function pathsFigure(lars, stagewise, bound) {
  /** @param {string} role @param {string} legend @param {PathFit} path @param {object} style */
  const drawn = (role, legend, path, style) =>
    scaledPaths(path).map(({ name, b }, j) => {
      const hovertemplate = `${plain(name)}: %{y:.4~g}<extra></extra>`;
      return line(role, path.bounds, b, style, { name: legend, legendgroup: role, showlegend: !j, hovertemplate });
    });
  const traces = [
    ...drawn("stagewise", "Stagewise", stagewise, { color: colour(4), width: 2.5, shape: "hv" }),
    ...drawn("lars", "LARS", lars, { color: colour(0), width: 1.25 }),
  ];
  const range = [0, Math.min(1.5 * bound, 1.02 * Math.max(...lars.bounds.map(real)))];
  const seen = traces.flatMap(({ x, y }) =>
    y.filter((/** @type {number} */ _, /** @type {number} */ i) => x[i] <= range[1]),
  );
  const up = axis("Coefficient per SD", {
    range: [Math.min(...seen) - 0.05 * bound, Math.max(...seen) + 0.05 * bound],
  });
  return figure(traces, axis("‖b‖₁", { range }), up, { shapes: [upright("solution", bound)] });
}

/** @type {Exhibit} */
export const race = {
  id: "race",
  settings: [source, strength, step],
  parts: [gapPanel.node, pathsPanel.node, sheet.node],
  async prepare(state, { signal }) {
    const { dataset, y } = await source.read(state);
    const { request, columns } = problemOf(dataset, y);
    const shares = { lambda: SHARES[strength.read(state)], step: Number(step.read(state)) };
    const { lambda, optimum, lasso, lars, stagewise, runners } = await run(
      { ...request, noise: "plain" },
      shares,
      signal,
    );
    const results = runners.map((runner) => {
      const gaps = runner.objective.map((value) =>
        Math.max((value - optimum) / (runner.objective[0] - optimum), FLOOR),
      );
      return { ...runner, gaps, needed: runner.iterations.find((_, i) => gaps[i] <= FINISH) };
    });
    const kept = Object.values(lasso.chosen.coefficients).filter(Boolean).length;
    const [winner, ...rest] = results
      .filter(({ needed }) => needed)
      .sort((a, b) => Number(a.needed) - Number(b.needed));
    const first = winner ? ` ${winner.name} finishes in ${counted(Number(winner.needed), "iteration")}.` : "";
    const later = rest.map(({ name, needed }) => ` ${name} takes ${number(needed)}.`);
    const short = results
      .filter(({ needed }) => !needed)
      .map(({ name, gaps }) => ` ${name} stops with ${number(gaps.at(-1), 3)} of the gap left.`);
    return {
      finding:
        `At λ = ${number(lambda, 3)} the lasso keeps ${kept} of ${counted(request.x.length, "column")}.` +
        [first, ...later, ...short].join(""),
      note: `Fits ${y.name} on ${columns} in ${counted(lasso.rows.used, "row")} of ${dataset.name}.`,
      warnings: [...lasso.warnings, ...stagewise.warnings.filter(({ code }) => code === "not-converged")],
      draw() {
        const traces = results.map(({ name, iterations, gaps }, i) =>
          line("gap", iterations.slice(1), gaps.slice(1), pen(i), { name, mode: i ? "lines" : "lines+markers" }),
        );
        const down = axis("Share of the gap left", { type: "log", exponentformat: "power", dtick: 3 });
        gapPanel.show(
          "The way to the optimum",
          figure(traces, axis("Iterations", { type: "log", dtick: 1 }), down, { shapes: [FINISH_LINE] }),
          "The gap is the objective less its optimum. The grey line, at a billionth of the first gap, is the finish.",
        );
        pathsPanel.show(
          "The two that follow a path",
          pathsFigure(lars, stagewise, real(lasso.chosen.bound)),
          "One line for each column. The dotted line is the lasso’s solution at this λ.",
        );
        sheet.show(
          "At the finish",
          ["Solver", ...numeric("Iterations to finish", "Final gap"), "One iteration"],
          results.map(({ name, move, needed, gaps }) => [
            name,
            needed ? number(needed) : null,
            gaps.at(-1) === FLOOR ? `< ${FLOOR}` : number(gaps.at(-1), 3),
            move,
          ]),
          "Iterations differ in cost, so the fewest need not be the quickest. Long runs are recorded at intervals, " +
            "and their counts are approximate.",
        );
      },
    };
  },
};
