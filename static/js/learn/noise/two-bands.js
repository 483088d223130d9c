// One sample, with the textbook's band beside the mended one.
/** @import { Trial, Verdict } from "./experiment.js" */
import { number, prose } from "../../lib/format.js";
import { bandSentence } from "../../noise/words.js";
import { Panel } from "../../ui/panel.js";
import { axis, band, colour, DASHED, dots, figure, GREY, line, padded } from "../kit/figures.js";
import { newSample, seedOf } from "../kit/settings.js";
import { mean } from "../maths/vectors.js";
import { BANDS, kind, strength, trialOf, verdictsOf, wholePercent } from "./experiment.js";
import { sampleOf, times } from "./samples.js";

const panels = BANDS.map(({ noise }) => new Panel(`band-${noise}`, { tall: true }));

/** @param {Verdict} verdict */
const share = ({ holds }) => wholePercent(mean(holds.map(Number)));

/** @param {Trial} trial @param {{x: number[], y: number[]}} rows @param {Verdict} verdict @param {number} ink */
function drawn({ truth }, { x, y }, verdict, ink) {
  const missed = times.filter((_, i) => !verdict.holds[i]);
  const traces = [
    band("band", times, verdict.lower, verdict.upper, ink),
    dots("data", x, y, { size: 4 }),
    line("fit", times, verdict.mean, { color: colour(ink) }),
    line("truth", times, times.map(truth), { color: GREY, dash: DASHED }),
    dots("missed", missed, missed.map(truth), { color: colour(3), size: 4.5 }),
  ];
  return figure(traces, axis("x"), axis("y", { range: padded(y) }));
}

/** @type {Exhibit} */
export const twoBands = {
  id: "two-bands",
  settings: [kind, strength, newSample],
  parts: panels.map(({ node }) => node),
  async prepare(state, { signal }) {
    const [trial, seed] = [await trialOf(state), seedOf(state)];
    const verdicts = (await verdictsOf(trial, [seed], signal)).flat();
    const [plain, mended] = verdicts;
    return {
      finding: prose(
        `In sample ${seed} the textbook’s band holds the truth at ${share(plain)} of the x, and the mended one at ${share(mended)}.`,
        bandSentence([mended.noise], undefined, { family: trial.family }) || "Batten finds nothing to mend.",
      ),
      note: `Dots: y, drawn with ${trial.text(trial.strength)}. Dashed: the truth. Pink: where the 95% band misses it.`,
      draw() {
        const rows = sampleOf(trial, trial.strength, seed);
        for (const [i, { name, ink }] of BANDS.entries())
          panels[i].show(name, drawn(trial, rows, verdicts[i], ink), `REML chooses df ${number(verdicts[i].df, 3)}.`);
      },
    };
  },
};
