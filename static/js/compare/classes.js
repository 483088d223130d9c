// One fit's held-out scores of classes: key numbers, a confusion table and a calibration plot.

import { div, el, footnote } from "../lib/dom.js";
import { number, prose } from "../lib/format.js";
import { Panel } from "../ui/panel.js";
import { numeric, stats, table } from "../ui/table.js";

/** @param {Value | undefined} value */
export const fixed = (value) => (typeof value === "number" ? value.toFixed(3) : "–");

/** @param {Value | undefined} value */
export const share = (value) => (typeof value === "number" ? `${(100 * value).toFixed(1)}%` : "–");

/** @param {ClassScores} scores */
function confusionTable({ levels, confusion, class_auc }) {
  const several = levels.length > 2;
  const predicted = levels.map((title) => ({ title, note: "predicted", numeric: true }));
  const rows = confusion.map((counts, i) => [
    levels[i],
    ...counts.map((count, j) => (i === j ? el("strong", {}, number(count)) : number(count))),
    ...(several ? [fixed(class_auc[i])] : []),
  ]);
  return table("Confusion table", ["Actual", ...predicted, ...(several ? numeric("AUC") : [])], rows);
}

/** @param {ClassScores} scores @param {Baseline} plain */
const scoreParts = (scores, plain) => [
  stats([
    ["AUC", fixed(scores.auc)],
    ["Brier score", fixed(scores.brier)],
    ["Classed rightly", share(scores.accuracy)],
  ]),
  confusionTable(scores),
  footnote(
    prose(
      `With no predictor the AUC is 0.5, the Brier score ${fixed(plain.brier)} (lower is better), and ${share(plain.accuracy)} are classed rightly.`,
      "The table gives each row its most likely class.",
      scores.levels.length > 2 && "Each AUC is of one class against the rest, and the overall one is their mean.",
    ),
  ),
];

/** @param {ClassScores} scores */
const calibrationCaption = ({ calibration: [first, ...rest] }) =>
  prose(
    `Held-out rows, in bins by their probability of ${rest.length ? "each class" : first.level}.`,
    "Probabilities that come true lie on the dotted line.",
    !rest.length && "The bars are 95% intervals.",
  );

/** Two cards, side by side. @param {string} title @param {Node} tool It stands beside the title. */
export function classCards(title, tool) {
  const body = div("stack");
  const head = div("panel-head", el("h2", {}, title), div("tools", tool));
  const card = el("section", { id: "class-scores", className: "card panel" }, head, body);
  const plot = new Panel("calibration");
  return {
    node: el("div", { id: "held-out", className: "panels fitted", hidden: true }, card, plot.node),
    parts: [card, plot.node],

    /** @param {Ranking} result @param {Contestant} fit @param {Node[]} [more] */
    show(result, { name, score }, more = []) {
      if (!score?.classes) return;
      body.replaceChildren(...scoreParts(score.classes, result.null), ...more);
      plot.show("Calibration", result.figures?.[`calibration:${name}`], calibrationCaption(score.classes));
    },

    /** In place of the scores. @param {Node} words */
    say(words) {
      body.replaceChildren(words);
      plot.show("Calibration", undefined, "");
    },
  };
}

/** @param {Ranking} result @returns {Sheet} */
export const confusionSheet = ({ fits }) => [
  ["model", "actual", "predicted", "weight"],
  ...fits.flatMap(({ name, score }) => {
    const { levels = [], confusion = [] } = score?.classes ?? {};
    return confusion.flatMap((counts, i) => counts.map((count, j) => [name, levels[i], levels[j], count]));
  }),
];
