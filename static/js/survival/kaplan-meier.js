// The survival curves of the rows themselves, in groups of the user's choice.

import { saveCsv } from "../export/csv.js";
import { downloadButton } from "../export/taking.js";
import { canBeStatus, timeColumn } from "../family/follow-up.js";
import { columnOf } from "../lib/columns.js";
import { widthOf } from "../lib/digits.js";
import { div, el } from "../lib/dom.js";
import { number, percent, prose } from "../lib/format.js";
import { amountsOf, timedResponse } from "../lib/times.js";
import { choice } from "../ui/fields.js";
import { Panel } from "../ui/panel.js";
import { numeric, table } from "../ui/table.js";
import { Fold } from "./fold.js";
import { stepsSheet } from "./sheets.js";
import { rivalEndings } from "./words.js";

/** @param {Dataset} dataset @param {CoxFit} fit @param {State} state */
export function survivalCaption(dataset, { figures, coverage, kaplan_meier }, state) {
  const roles = figures?.["kaplan-meier"]?.data.filter(({ x }) => x.length).map(({ meta }) => meta.role);
  return prose(
    `The share with no event yet${roles?.includes("band") ? `, with pointwise ${percent(coverage)} bands` : ""}.`,
    roles?.includes("censored") && "Ticks are censored rows.",
    `${kaplan_meier?.log_rank ? "The curves and their test allow" : "This allows"} for no other column.`,
    rivalEndings(dataset, state),
  );
}

/** @param {Dataset} dataset @param {KaplanMeier} found @param {CoxFit} fit @param {State} state */
function medianTable(dataset, { by, curves }, { coverage }, state) {
  const amount = amountsOf(timedResponse(dataset, state));
  const rows = curves.map(({ level, rows, events, median: { estimate, lower, upper } }) => {
    const interval = [estimate, lower, upper];
    const write = amount(widthOf(interval) || (estimate ?? lower ?? 0) / 10, interval);
    const [median, from, to] = interval.map((value) => (value === null ? "not reached" : write(value)));
    return [String(level ?? "All"), number(rows), number(events), median, lower === null ? null : `${from} to ${to}`];
  });
  const name = timeColumn(dataset, state)?.name ?? state.y;
  const headings = numeric("Rows", "Events", `Median ${name}`, `${percent(coverage)} interval`);
  return table("Median times", [by ?? "Group", ...headings], rows);
}

/** @param {Dataset} dataset @param {Store} store @param {(state: State) => Call} request The page's. */
export function kaplanMeierFold(dataset, store, request) {
  /** The column that the page's own fit chose. */
  let usual = "";
  const grouping = choice(
    { key: "survival_by", label: "A curve for each", value: (state) => chosen(state) ?? usual },
    ({ y, status }) => {
      const open = dataset.columns.filter((column) => canBeStatus(column) && ![y, status].includes(column.name));
      return [...new Set([usual, ...open.map(({ name }) => name)])].map((name) => [name, name || "No groups"]);
    },
  )(store.set);
  /** @param {State} state */
  const chosen = ({ survival_by, y, status }) =>
    [y, status, usual].includes(survival_by) ? undefined : columnOf(dataset, survival_by)?.name;
  const fold = new Fold("survival", "Kaplan-Meier curves", store, [div("fields", grouping.node)]);
  const [panel, medians] = [new Panel("kaplan-meier", { tall: true }), el("div")];
  fold.body.append(panel.node, medians);

  /** @param {CoxFit} fit @param {State} state */
  function draw(fit, state) {
    const found = fit.kaplan_meier;
    panel.show(survivalTitle(fit), fit.figures?.["kaplan-meier"], survivalCaption(dataset, fit, state));
    if (!found) return medians.replaceChildren();
    const save = downloadButton(
      "Kaplan-Meier (CSV)",
      () => saveCsv(`${dataset.name} Kaplan-Meier`, stepsSheet(found)),
      "quiet",
    );
    medians.replaceChildren(medianTable(dataset, found, fit, state), div("tools", save));
  }

  /** @param {CoxFit} fit @param {State} state */
  function show(fit, state) {
    usual = fit.kaplan_meier?.by ?? "";
    grouping.show(state);
    const { route, body } = request(state);
    const call = () => ({ route, body: { ...body, survival_by: chosen(state) } });
    fold.show(state, "The share with no event yet, and the numbers at risk.", () =>
      chosen(state) ? fold.ask(call, (other) => draw(other, state)) : draw(fit, state),
    );
  }
  return { fold, show };
}

/** @param {CoxFit} fit */
export const survivalTitle = ({ kaplan_meier }) =>
  `Time to the event${kaplan_meier?.by ? `, by ${kaplan_meier.by}` : ""}`;
