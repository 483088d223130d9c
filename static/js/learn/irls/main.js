/** @import { Family } from "./families.js" */
/** @import { Run } from "./steps.js" */
import { Cache } from "../../lib/cache.js";
import { counted, number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { axis, colour, DASHED, dots, figure, GREY, line, padded } from "../kit/figures.js";
import { openLesson } from "../kit/lesson.js";
import { slider, within } from "../kit/settings.js";
import { numeric, Sheet } from "../kit/sheet.js";
import { extent } from "../maths/vectors.js";
import { dataOf, source } from "./data.js";
import { Stepper } from "./stepper.js";
import { iterate, MOST_STEPS } from "./steps.js";

const freedom = slider({ key: "df", label: "Degrees of freedom", min: 2, max: 9, initial: 6 });
const stepper = new Stepper();
const [weightsPanel, workingPanel, curvePanel] = ["weights", "working", "curve"].map((id) => new Panel(id));
const sheet = new Sheet("history", false);
/** @type {Cache<Run>} */
const runs = new Cache();

/** @param {Sample} sample @param {Family} family @param {Run} run @param {number} index */
function drawStep({ x, y, xName, yName }, family, { grid, steps, goal }, index) {
  const [{ w, z, before, after }, across] = [steps[index], axis(xName)];
  const heaviest = extent(w)[1];
  const weights = dots("weights", x, w, { color: colour(2, 0.7) });
  weightsPanel.show(
    "1. Weigh the rows",
    figure([weights], across, axis("Weight w", { range: [0, 1.1 * heaviest] })),
    index
      ? "A row’s weight is the variance of its y under the last curve."
      : "The start is flat, so all weights are equal.",
  );

  /** @param {(eta: number) => number} scale */
  const curves = (scale) => [
    line("before", grid, before.map(scale), { color: GREY, width: 1.5, dash: DASHED }, { name: "Last" }),
    line("after", grid, after.map(scale), { color: colour(0) }, { name: "New" }),
  ];
  // A row of almost no weight can have a working response in the millions.
  const range = padded([...after, ...before, ...z.filter((_, i) => w[i] > 0.15 * heaviest)], 0.12);
  const off = z.filter((value) => value < range[0] || value > range[1]).length;
  const size = w.map((weight) => 3 + 5 * Math.sqrt(weight / heaviest));
  const working = dots("working", x, z, { size, line: { width: 0 } });
  workingPanel.show(
    "2. Smooth the working response",
    figure([working, ...curves((eta) => eta)], across, axis(family.scale, { range })),
    `The points are z, larger where they weigh more.${off ? ` Off the scale: ${counted(off, "light one")}.` : ""}`,
  );

  const final = line("engine", grid, goal.map(family.mean), { color: colour(1), dash: "2px,4px" }, { name: "Engine" });
  curvePanel.show(
    "3. Read off the new curve",
    figure([dots("data", x, y), ...curves(family.mean), final], across, axis(yName)),
    "Dotted: the engine’s finished fit, which the steps approach.",
  );
}

/** @param {Run} run @param {number} index */
function drawHistory({ steps, target }, index) {
  const rows = steps.slice(0, index + 1).map(({ deviance, change }, i) => {
    return [String(i + 1), number(deviance, 7), number(target.iterations?.deviance[i], 7), number(change, 3)];
  });
  const caption = "Engine: the deviance after the same step of its own fit. Move: the largest change of η.";
  sheet.show("The steps so far", numeric("Step", "Deviance", "Engine", "Move"), rows, caption);
}

/** @type {Exhibit} */
const loop = {
  id: "loop",
  settings: [source, freedom, stepper],
  parts: [weightsPanel.node, workingPanel.node, curvePanel.node, sheet.node],
  async prepare(state, job) {
    const [{ sample, family }, df] = [await dataOf(state, job.signal), freedom.read(state)];
    const run = await runs.get([sample.key, df], () => iterate(sample, family, df, job), job.signal);
    const count = run.steps.length;
    const index = within(state.step, { min: 1, max: count, initial: 1 }) - 1;
    const { change, distance, halved } = run.steps[index];
    const settled = run.target.iterations?.converged && count < MOST_STEPS;
    const ending = settled ? " The engine stops here." : " The page stops here, though the fit has not settled.";
    return {
      finding:
        `Step ${index + 1} of ${count} moves η by up to ${number(change, 3)}, and leaves it ` +
        `${distance < 1e-9 ? "less than a billionth" : `at most ${number(distance, 3)}`} from the engine’s fit.` +
        (halved ? ` The full step overshot, so it was halved ${counted(halved, "time")}.` : "") +
        (index === count - 1 ? ending : ""),
      note: sample.note,
      warnings: run.target.warnings.filter(({ code }) => ["separation", "few-events", "not-converged"].includes(code)),
      draw() {
        stepper.reached(index + 1, count);
        drawStep(sample, family, run, index);
        drawHistory(run, index);
      },
    };
  },
};

openLesson(loop);
