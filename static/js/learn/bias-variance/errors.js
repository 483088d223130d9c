// The expected prediction error and its parts, beside the leave-one-out estimate.
import { Panel } from "../../ui/panel.js";
import { inTurn, real } from "../kit/engine.js";
import { axis, colour, dots, figure, line, pen } from "../kit/figures.js";
import { newSample, seedOf } from "../kit/settings.js";
import { numeric, Sheet } from "../kit/sheet.js";
import { argmin, extent, spaced } from "../maths/vectors.js";
import { exactly, fitOf, SHOWN } from "./experiment.js";

const DFS = spaced(4, 24, 21);
const [partsPanel, errorPanel] = ["parts", "error"].map((id) => new Panel(id, { tall: true }));
const sheet = new Sheet("sums");

/** A curve over the df, with its lowest point marked.
 * @param {string} role @param {string} name @param {number[]} values @param {number} index
 */
const marked = (role, name, values, index) => [
  line(role, DFS, values, pen(index), { name }),
  dots("lowest", [DFS[argmin(values)]], [extent(values)[0]], { color: colour(index), size: 10 }),
];

/** @type {Exhibit} */
export const errors = {
  id: "errors",
  settings: [newSample],
  parts: [partsPanel.node, errorPanel.node, sheet.node],
  async prepare(state, job) {
    const seed = seedOf(state);
    const rows = await inTurn(DFS, job, async (df) => {
      const [exact, { loocv }] = await Promise.all([exactly(df, job.signal), fitOf(seed, df, job.signal)]);
      return { df, loocv: real(loocv), ...exact };
    });
    /** @param {"error" | "loocv" | "squaredBias" | "variance"} key */
    const column = (key) => rows.map((row) => row[key]);
    const [best, chosen] = [rows[argmin(column("error"))], rows[argmin(column("loocv"))]];
    const cost =
      chosen === best
        ? "the same"
        : `df ${chosen.df}, whose expected error is ${((100 * chosen.error) / best.error - 100).toFixed(2)}% higher`;
    return {
      finding:
        `The expected error is lowest at df ${best.df}, where it is ${best.error.toFixed(3)}. Of the df from 4 to 24, ` +
        `leave-one-out on sample ${seed} picks ${cost}.`,
      draw() {
        const parts = [
          line("bias", DFS, column("squaredBias"), pen(2), { name: "Squared bias" }),
          line("variance", DFS, column("variance"), pen(3), { name: "Variance" }),
        ];
        partsPanel.show(
          "One falls as the other rises",
          figure(parts, axis("Degrees of freedom"), axis("Mean over the 100 x", { range: [-0.02, 0.6] })),
          "Both are exact, and the same for every sample.",
        );
        const curves = [
          ...marked("expected", "Expected error", column("error"), 0),
          ...marked("loocv", "Leave-one-out", column("loocv"), 1),
        ];
        const range = [Math.min(0.7, chosen.loocv - 0.05), Math.max(1.8, chosen.loocv + 0.2)];
        errorPanel.show(
          "The error and its estimate",
          figure(curves, axis("Degrees of freedom"), axis("Squared error", { range })),
          "Dots mark the lowest points.",
        );
        sheet.show(
          "The three fits in numbers",
          numeric("df", "Squared bias", "Variance", "Expected error", "Leave-one-out"),
          rows
            .filter(({ df }) => SHOWN.includes(df))
            .map((row) => [
              String(row.df),
              ...[row.squaredBias, row.variance, row.error, row.loocv].map((one) => one.toFixed(4)),
            ]),
          "The expected error is the squared bias, the variance and 1 for the noise.",
        );
      },
    };
  },
};
