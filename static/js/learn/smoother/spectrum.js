// The eigenvalues and eigenvectors of the smoother matrix.
import { Cache } from "../../lib/cache.js";
import { number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { axis, colour, DASHED, dots, figure, GREY, line } from "../kit/figures.js";
import { curveSource } from "../kit/sample.js";
import { eigen, orthonormal, times } from "../maths/matrices.js";
import { indices, largest, sum, unitScaled } from "../maths/vectors.js";
import { freedom, matrices, smootherAt } from "./matrix.js";

const [VALUES, VECTORS] = [25, 8];
const [valuesPanel, vectorsPanel] = ["values", "vectors"].map((id) => new Panel(id, { tall: true }));
/** @type {Cache<{d: number[], vectors: Matrix}>} */
const cache = new Cache();

/** The eigenvalues d and eigenvectors of the penalty. They are read from one smoother, and hold for every λ.
 * @param {Sample} sample @param {AbortSignal} signal
 */
function penaltySpectrum(sample, signal) {
  const make = async () => {
    const { S, lambda } = await smootherAt(sample, sample.x.length / 2 + 0.25, signal);
    const { values, vectors } = eigen(S);
    // The eigenvalue 1 comes twice, so any two straight lines would do. These are the plainest.
    const lines = orthonormal([sample.x.map(() => 1), unitScaled(sample.x)]);
    const waves = vectors.slice(2).map((vector) => vector.map((value) => (vector[0] < 0 ? -value : value)));
    return { d: values.map((value, k) => (k < 2 ? 0 : (1 / value - 1) / lambda)), vectors: [...lines, ...waves] };
  };
  return cache.get(sample.key, make, signal);
}

/** Each eigenvector on a level of its own, before and after smoothing.
 * @param {Sample} sample @param {Matrix} vectors @param {Matrix} S
 */
function vectorsFigure({ x, xName }, vectors, S) {
  const traces = vectors.flatMap((vector, k) => {
    /** @param {number[]} values */
    const lifted = (values) => values.map((value) => (0.45 * value) / largest(vector) - (k + 1));
    /** @param {string} name */
    const named = (name) => ({ name, legendgroup: name, showlegend: !k, hovertemplate: "", hoverinfo: "skip" });
    return [
      line("vector", x, lifted(vector), { color: GREY, width: 1.25, dash: DASHED }, named("Eigenvector u")),
      line("smoothed", x, lifted(times(S, vector)), { color: colour(0), width: 2 }, named("S u")),
    ];
  });
  const ticks = { tickvals: vectors.map((_, k) => -k - 1), ticktext: vectors.map((_, k) => String(k + 1)) };
  return figure(traces, axis(xName), axis("k", ticks));
}

/** @type {Exhibit} */
export const spectrum = {
  id: "spectrum",
  live: true,
  settings: [freedom],
  follows: curveSource.keys,
  parts: [vectorsPanel.node, valuesPanel.node],
  async prepare(state, { signal }) {
    const { sample, S, H, df, limits, lambda, fit } = await matrices(state, signal);
    const { d, vectors } = await penaltySpectrum(sample, signal);
    const [{ values }, kept] = [eigen(S), eigen(H).values];
    const order = indices(values.length).map((k) => k + 1);
    return {
      finding:
        `At λ = ${number(lambda, 3)} the ${values.length} eigenvalues add up to ${sum(values).toFixed(3)}, and the ` +
        `engine reports a df of ${fit.df?.toFixed(3)}. Eigenvector ${df} keeps ${number(100 * values[df - 1], 2)}% of its ` +
        `size and the next ${number(100 * values[df], 2)}%, where the projection steps from all to nothing.`,
      limits,
      draw() {
        vectorsPanel.show(
          `The first ${VECTORS} eigenvectors`,
          vectorsFigure(sample, vectors.slice(0, VECTORS), S),
          "Smoothing changes only their height.",
        );
        const formula = d.map((one) => 1 / (1 + lambda * one));
        const traces = [
          line("formula", order, formula, { color: colour(0, 0.6), width: 1.5 }, { name: "1 / (1 + λd)" }),
          dots("eigenvalues", order, values, { color: colour(0), size: 7 }, { name: "Smoothing spline" }),
          dots("projection", order, kept, { color: colour(1), size: 9, symbol: "square-open" }, { name: "Projection" }),
        ];
        valuesPanel.show(
          "The eigenvalues",
          figure(traces, axis("k", { range: [0, Math.min(VALUES, order.length) + 0.5] }), axis("Eigenvalue")),
          "The line uses values of d that were measured at another λ, and still meets every dot.",
        );
      },
    };
  },
};
