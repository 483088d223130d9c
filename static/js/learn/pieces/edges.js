// A global polynomial, a cubic spline and a natural spline, at and beyond the edges of the data.
import { number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { fitCurve, unitVariance } from "../kit/engine.js";
import { axis, dots, figure, line, padded, pen, upright } from "../kit/figures.js";
import { curveSample, curveSource } from "../kit/sample.js";
import { slider } from "../kit/settings.js";
import { extent, spaced } from "../maths/vectors.js";

const [INSIDE, OUTSIDE] = [121, 20];
const LAST = OUTSIDE + INSIDE - 1;
const NAMES = ["Natural spline", "Cubic spline", "Polynomial"];
const size = slider({ key: "parameters", label: "Parameters of each fit", min: 5, max: 10, initial: 7 });
const [fitsPanel, variancePanel] = ["beyond", "variance"].map((id) => new Panel(id, { tall: true }));

/** @type {Exhibit} */
export const edges = {
  id: "edges",
  live: true,
  settings: [size],
  follows: curveSource.keys,
  parts: [fitsPanel.node, variancePanel.node],
  async prepare(state, { signal }) {
    const sample = await curveSample(state, { most: 400 }, signal);
    const [low, high] = extent(sample.x);
    const reach = ((high - low) * OUTSIDE) / (INSIDE - 1);
    // The last x must be met exactly: with skewed x, a polynomial's variance explodes within a rounding error of it.
    const grid = spaced(low - reach, high + reach, INSIDE + 2 * OUTSIDE).with(LAST, high);
    const df = size.read(state) - 1;
    const terms = [
      { kind: "natural", df },
      { kind: "bspline", df },
      { kind: "polynomial", degree: df },
    ];
    const fits = await Promise.all(
      terms.map((term) => fitCurve("regression-spline", sample, grid, { x: { ...term, column: "x" } }, signal)),
    );
    const variances = fits.map(unitVariance);
    /** @param {number} i */
    const at = (i) => variances.map((variance) => number(variance[i], 3));
    const [edge, beyond] = [at(LAST), at(grid.length - 1)];
    const [across, shapes] = [axis(sample.xName), [upright("low", low), upright("high", high)]];
    return {
      finding: variances.flat().every(Number.isFinite)
        ? `At the last point the variance is ${edge[0]} σ² for the natural spline, ${edge[1]} σ² for the cubic spline ` +
          `and ${edge[2]} σ² for the polynomial. A sixth of the range further on, they are ${beyond[0]} σ², ` +
          `${beyond[1]} σ² and ${beyond[2]} σ².`
        : "A fit passes through every point, which leaves no noise from which to work out its variance.",
      warnings: fits.flatMap(({ warnings }) => warnings.filter(({ code }) => code === "collinear")).slice(0, 1),
      draw() {
        const curves = fits.map((fit, i) => line("fit", grid, fit.predictions.mean, pen(i), { name: NAMES[i] }));
        const up = axis(sample.yName, { range: padded(sample.y, 0.7) });
        fitsPanel.show(
          "Past the ends of the data",
          figure([dots("data", sample.x, sample.y), ...curves], across, up, { shapes }),
          "Dotted lines mark the first and last x.",
        );
        const spreads = variances.map((variance, i) => line("variance", grid, variance, pen(i), { name: NAMES[i] }));
        variancePanel.show(
          "The variance of each fit",
          figure(spreads, across, axis("Variance / σ²", { type: "log", dtick: 1 }), { shapes }),
          "It depends on where the x lie, and not on y. The scale is logarithmic.",
        );
      },
    };
  },
};
