// Which q predicts best, as the sample grows.
import { Cache } from "../../lib/cache.js";
import { el } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { inTurn } from "../kit/engine.js";
import { axis, figure, line, padded, pen } from "../kit/figures.js";
import { menu, newSample, seedOf } from "../kit/settings.js";
import { numeric, Sheet } from "../kit/sheet.js";
import { argmin, mean, minus, sum } from "../maths/vectors.js";
import { coefficients, excessErrors } from "./simulation.js";

const SIZES = [20, 40, 80, 160, 320];
const POWERS = [0.5, 1, 1.5, 2];
const TICKS = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5];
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

/** @typedef {ReturnType<typeof verdict>} Verdict */

/** @param {Verdict} verdict @param {number} rows */
function told({ means, best, clear }, rows) {
  const lead = clear ? "" : ", though its lead could be luck";
  return `With ${rows} rows q = ${POWERS[best]} does best, with an excess error of ${number(means[best], 3)}${lead}.`;
}

/** @param {Verdict[]} verdicts Those of the first few sizes, or of all. @param {number} samples @returns {View} */
function viewOf(verdicts, samples) {
  /** @param {string} role @param {(means: number[], k: number) => number} value */
  const curves = (role, value) =>
    POWERS.map((q, k) => {
      const marker = { size: 7, symbol: ["circle", "square", "diamond", "triangle-up"][k] };
      const values = verdicts.map(({ means }) => value(means, k));
      return line(role, SIZES, values, pen(k), { name: `q = ${q}`, mode: "lines+markers", marker });
    });
  const ends = new Set([0, verdicts.length - 1]);
  return {
    finding: [...ends].map((i) => told(verdicts[i], SIZES[i])).join(" "),
    draw() {
      const across = axis("Rows", { type: "log", tickvals: SIZES, range: padded(SIZES.map(Math.log10)) });
      const excess = curves("excess", (means, k) => means[k]);
      errorPanel.show(
        "Every q learns",
        figure(excess, across, axis("Excess error", { type: "log", tickvals: TICKS })),
        `The mean of ${samples} samples at each size.`,
      );
      const ratios = curves("ratio", (means, k) => means[k] / means[POWERS.indexOf(1)]);
      ratioPanel.show(
        "Some learn sooner",
        figure(ratios, across, axis("Excess error / the lasso’s")),
        "Below 1 is better than the lasso.",
      );
      sheet.show(
        "Excess error",
        numeric("Rows", ...POWERS.map((q) => `q\u00a0=\u00a0${q}`), "Lead"),
        verdicts.map(({ means, best, clear }, i) => [
          String(SIZES[i]),
          ...means.map((value, k) => el(k === best ? "strong" : "span", {}, value.toFixed(3))),
          clear ? "Clear" : "Could be luck",
        ]),
        "The best is in bold. Its lead is clear if it beats each of the others by two standard errors.",
      );
    },
  };
}

/** @type {Exhibit} */
export const bestQ = {
  id: "best-q",
  settings: [truth, repeats, newSample],
  parts: [errorPanel.node, ratioPanel.node, sheet.node],
  async prepare(state, job) {
    const shared = { beta: coefficients(truth.read(state)), seed: seedOf(state), repeats: Number(repeats.read(state)) };
    /** @type {Verdict[]} */
    const verdicts = [];
    await inTurn(SIZES, job, async (rows) => {
      if (verdicts.length) job.preview(viewOf(verdicts, shared.repeats));
      const errors = [];
      for (const q of POWERS) {
        const trial = { ...shared, rows, q };
        errors.push(await cache.get(trial, () => excessErrors(trial, job.signal), job.signal));
      }
      verdicts.push(verdict(errors));
    });
    return viewOf(verdicts, shared.repeats);
  },
};
