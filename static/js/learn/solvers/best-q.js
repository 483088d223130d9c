// Which q predicts best, as the sample grows.
/** @import { Exhibit } from "../types.js" */
import { el } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { Cache } from "../kit/cache.js";
import { inTurn } from "../kit/engine.js";
import { axis, figure, line, pen } from "../kit/figures.js";
import { menu, newSample, seedOf } from "../kit/settings.js";
import { numeric, Sheet } from "../kit/sheet.js";
import { argmin, mean, minus, sum } from "../maths/vectors.js";
import { coefficients, excessErrors } from "./simulation.js";

const SIZES = [20, 40, 80, 160, 320];
const POWERS = [0.5, 1, 1.5, 2];
const truth = menu({ key: "truth", label: "True coefficients" }, [
  ["sparse", "Two large, ten zero"],
  ["fading", "Fading away"],
  ["dense", "Twelve alike"],
]);
const repeats = menu({ key: "repeats", label: "Samples of each size", initial: "12" }, [
  ["4", "4"],
  ["12", "12"],
  ["40", "40"],
]);
const [errorPanel, ratioPanel] = ["excess", "ratio"].map((id) => new Panel(id, { tall: true }));
const sheet = new Sheet("winners");
/** @type {Cache<number[]>} */
const cache = new Cache();

/** The best q, and whether it leads every other by two standard errors of their paired differences.
 * @param {number[][]} errors By q, then by sample.
 */
function verdict(errors) {
  const means = errors.map(mean);
  const best = argmin(means);
  const clear = errors.every((rival, k) => {
    const leads = minus(rival, errors[best]);
    const variance = sum(leads.map((lead) => (lead - mean(leads)) ** 2)) / (leads.length - 1);
    return k === best || mean(leads) > 2 * Math.sqrt(variance / leads.length);
  });
  return { means, best, clear };
}

/** @type {Exhibit} */
export const bestQ = {
  id: "best-q",
  settings: [truth, repeats, newSample],
  parts: [errorPanel.node, ratioPanel.node, sheet.node],
  async prepare(state, job) {
    const shared = { beta: coefficients(truth.read(state)), seed: seedOf(state), repeats: Number(repeats.read(state)) };
    const trials = SIZES.flatMap((rows) => POWERS.map((q) => ({ ...shared, rows, q })));
    const errors = await inTurn(trials, job, (trial) =>
      cache.get(trial, () => excessErrors(trial, job.signal), job.signal),
    );
    const verdicts = SIZES.map((rows) => verdict(errors.filter((_, i) => trials[i].rows === rows)));
    /** @param {number} i */
    const told = (i) => {
      const { means, best, clear } = verdicts[i];
      const lead = clear ? "" : ", though its lead could be luck";
      return `With ${SIZES[i]} rows q = ${POWERS[best]} does best, with an excess error of ${number(means[best], 3)}${lead}.`;
    };
    /** @param {string} role @param {(means: number[], k: number) => number} value */
    const curves = (role, value) =>
      POWERS.map((q, k) => {
        const marker = { size: 7, symbol: ["circle", "square", "diamond", "triangle-up"][k] };
        const values = verdicts.map(({ means }) => value(means, k));
        return line(role, SIZES, values, pen(k), { name: `q = ${q}`, mode: "lines+markers", marker });
      });
    return {
      finding: `${told(0)} ${told(SIZES.length - 1)}`,
      draw() {
        const across = axis("Rows", { type: "log", tickvals: SIZES });
        errorPanel.show(
          "Every q learns",
          figure(
            curves("excess", (means, k) => means[k]),
            across,
            axis("Excess error", { type: "log", dtick: "D2" }),
          ),
          `The mean of ${shared.repeats} samples at each size.`,
        );
        ratioPanel.show(
          "Some learn sooner",
          figure(
            curves("ratio", (means, k) => means[k] / means[POWERS.indexOf(1)]),
            across,
            axis("Excess error / the lasso’s"),
          ),
          "Below 1 is better than the lasso.",
        );
        sheet.show(
          "Excess error",
          [...numeric("Rows", ...POWERS.map((q) => `q = ${q}`)), { title: "Lead" }],
          verdicts.map(({ means, best, clear }, i) => [
            String(SIZES[i]),
            ...means.map((value, k) => el(k === best ? "strong" : "span", {}, value.toFixed(3))),
            clear ? "Clear" : "Could be luck",
          ]),
          "The best is in bold. Its lead is clear if it beats each of the others by two standard errors.",
        );
      },
    };
  },
};
