// What stepwise selection did, and what dropping each remaining term would cost.
import { el, footnote } from "../lib/dom.js";
import { number, pValue } from "../lib/format.js";
import { numeric, table } from "../ui/table.js";

const ACTIONS = { start: "Start", add: "Add", drop: "Drop" };

/** @param {string} title @param {string[]} titles @param {(string | null)[][]} rows @param {string} note */
function card(title, titles, rows, note) {
  const headings = [titles[0], ...numeric(...titles.slice(1))];
  const parts = [el("h2", {}, title), table(title, headings, rows), footnote(note)];
  return el("section", { className: "card panel" }, ...parts);
}

/** @param {CurveFit} fit */
export function stepCards({ stepwise, terms = [], deviance, aic }) {
  if (!stepwise) return [];
  const criterion = stepwise.select.toUpperCase();
  const steps = stepwise.steps.map((step) => [
    `${ACTIONS[step.action]} ${step.term ?? ""}`.trim(),
    number(step.df, 3),
    number(step.deviance, 5),
    number(step.value, 5),
  ]);
  const deletions = terms.flatMap(({ name, df, drop }) =>
    drop ? [[name, number(df, 3), number(drop.deviance, 5), number(drop.aic, 5), pValue(drop.p_value)]] : [],
  );
  const width = terms.some(({ drop }) => drop?.p_value != null) ? 5 : 4;
  return [
    card(
      "Steps taken",
      ["Step", "df", "Deviance", criterion],
      steps,
      steps.length > 1
        ? `Each step is the move that lowers ${criterion} most. The search stops when none lowers it.`
        : `No move lowers ${criterion}, so the search stayed where it began.`,
    ),
    card(
      "Deletions",
      ["Without", "df", "Deviance", "AIC", "p"].slice(0, width),
      [["(nothing)", null, number(deviance, 5), number(aic, 5), null], ...deletions].map((row) => row.slice(0, width)),
      "The chosen model, less one term at a time.",
    ),
  ];
}
