// How often each band holds the truth, as the samples come in.
/** @import { Verdict } from "./experiment.js" */
import { number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { inTurn, real } from "../kit/engine.js";
import { axis, DASHED, figure, GREY, line, pen } from "../kit/figures.js";
import { menu } from "../kit/settings.js";
import { numeric, Sheet } from "../kit/sheet.js";
import { indices, mean, minus } from "../maths/vectors.js";
import { BANDS, kind, strength, trialOf, verdictsOf, wholePercent } from "./experiment.js";
import { times } from "./samples.js";

const BATCH = 10;
const FIFTH = times.length / 5;
const repeats = menu({ key: "repeats", label: "Samples", initial: "40" }, [
  ["10", "10"],
  ["40", "40"],
  ["200", "200"],
]);
const [runningPanel, placesPanel] = ["running", "places"].map((id) => new Panel(id, { tall: true }));
const sheet = new Sheet("coverage");

/** @param {Verdict[]} verdicts Those of one band. */
function summed(verdicts) {
  const shares = verdicts.map(({ holds }) => mean(holds.map(Number)));
  const places = times.map((_, i) => mean(verdicts.map(({ holds }) => Number(holds[i]))));
  return {
    running: shares.map((_, i) => mean(shares.slice(0, i + 1))),
    places,
    overall: mean(shares),
    worst: Math.min(...indices(5).map((k) => mean(places.slice(k * FIFTH, (k + 1) * FIFTH)))),
    width: mean(verdicts.map(({ lower, upper }) => mean(minus(upper, lower)))),
    df: mean(verdicts.map(({ df }) => real(df))),
  };
}

/** Each band's shares against the promised one. @param {string} title @param {number[]} x @param {number[][]} shares */
function drawn(title, x, shares) {
  const promise = line("promise", [x[0], x[x.length - 1]], [0.95, 0.95], { color: GREY, width: 1.25, dash: DASHED });
  const lines = BANDS.map(({ name, ink }, i) => line("share", x, shares[i], pen(ink), { name }));
  const lowest = Math.min(0.5, ...shares.flat());
  const up = axis("Holds the truth", { range: [lowest - 0.03, 1.02], tickformat: ".0%" });
  return figure([promise, ...lines], axis(title), up);
}

/** @param {Verdict[][]} verdicts By band, of the samples so far. @param {number} total @returns {View} */
function viewOf(verdicts, total) {
  const sums = verdicts.map(summed);
  const [plain, mended] = sums.map(({ overall, worst }) => [overall, worst].map(wholePercent));
  return {
    finding:
      `Over ${verdicts[0].length} samples the textbook’s 95% band holds the truth ${plain[0]} of the time, and the mended one ` +
      `${mended[0]}. In its worst fifth of x the textbook’s holds it ${plain[1]} of the time, and the mended one ${mended[1]}.`,
    draw() {
      const counts = indices(total).map((i) => i + 1);
      const [running, places] = [sums.map((one) => one.running), sums.map((one) => one.places)];
      runningPanel.show("The running count", drawn("Samples so far", counts, running), "The grey line is the promise.");
      placesPanel.show("Where the bands fail", drawn("x", times, places), "The share of the samples, at each x.");
      sheet.show(
        "The two bands in numbers",
        ["Band", ...numeric("Holds the truth", "In its worst fifth", "Mean width", "Mean df")],
        sums.map(({ overall, worst, width, df }, i) => [
          BANDS[i].name,
          ...[overall, worst].map(wholePercent),
          ...[width, df].map((value) => number(value, 3)),
        ]),
        "A band misses in long stretches, so 40 samples leave these shares uncertain by a few points.",
      );
    },
  };
}

/** @type {Exhibit} */
export const tally = {
  id: "tally",
  settings: [kind, strength, repeats],
  parts: [runningPanel.node, placesPanel.node, sheet.node],
  async prepare(state, job) {
    const [trial, total] = [await trialOf(state), Number(repeats.read(state))];
    /** @type {Verdict[][]} */
    const verdicts = BANDS.map(() => []);
    await inTurn(indices(total / BATCH), job, async (batch) => {
      if (batch) job.preview(viewOf(verdicts, total));
      const seeds = indices(BATCH).map((i) => BATCH * batch + i + 1);
      for (const [i, more] of (await verdictsOf(trial, seeds, job.signal)).entries()) verdicts[i].push(...more);
    });
    return viewOf(verdicts, total);
  },
};
