// Fits of too few, about enough and too many degrees of freedom.
import { number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { axis, band, colour, DASHED, dots, figure, line } from "../kit/figures.js";
import { newSample, seedOf } from "../kit/settings.js";
import { argmin } from "../maths/vectors.js";
import { exactly, fitOf, grid, miss, onGrid, responses, SHOWN, truth, x } from "./experiment.js";

const MARGIN = { l: 20, r: 6, t: 12, b: 44 };
const panels = SHOWN.map((df) => new Panel(`df-${df}`, { tall: true }));

/** @param {{average: number[], variances: number[]}} exact */
function scatterOf({ average, variances }) {
  const [lower, upper] = [-2, 2].map((reach) => average.map((value, i) => value + reach * Math.sqrt(variances[i])));
  return band("band", grid, lower, upper, 0);
}

/** @type {Exhibit} */
export const threeFits = {
  id: "three-fits",
  settings: [newSample],
  parts: panels.map(({ node }) => node),
  async prepare(state, { signal }) {
    const seed = seedOf(state);
    const [fits, exact] = await Promise.all([
      Promise.all(SHOWN.map((df) => fitOf(seed, df, signal))),
      Promise.all(SHOWN.map((df) => exactly(df, signal))),
    ]);
    const misses = fits.map(miss);
    const [first, second, third] = misses.map((one, i) => `${number(one, 3)} at df ${SHOWN[i]}`);
    return {
      finding:
        `In sample ${seed}, the mean squared distance from the truth is ${first}, ${second} and ${third}, so df ` +
        `${SHOWN[argmin(misses)]} comes closest. On average over all samples, df ` +
        `${SHOWN[argmin(exact.map(({ error }) => error))]} does.`,
      note: "Dots: y. Dashed: the truth. Solid: this sample’s fit. Band: the average fit, give or take two standard deviations.",
      draw() {
        panels.forEach((panel, i) => {
          const traces = [
            scatterOf(exact[i]),
            dots("data", x, responses(seed), { size: 4 }),
            line("truth", grid, grid.map(truth), { color: colour(1), width: 1.75, dash: DASHED }),
            line("fit", grid, onGrid(fits[i].predictions.mean), { color: colour(0) }),
          ];
          panel.show(
            `df ${SHOWN[i]}`,
            figure(traces, axis("x", { range: [0, 1] }), axis("", { range: [-5.5, 5.5] }), { margin: MARGIN }),
            `Squared bias ${exact[i].squaredBias.toFixed(4)}, variance ${exact[i].variance.toFixed(4)}.`,
          );
        });
      },
    };
  },
};
