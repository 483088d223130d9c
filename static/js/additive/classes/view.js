// What the page shows of a model of classes: each class's chance along each column, and the tables.

import { stepFields, stepText } from "../../answers/steps.js";
import { familyOf } from "../../lib/capabilities.js";
import { div, el, footnote } from "../../lib/dom.js";
import { joined, number, percent, prose, pValue } from "../../lib/format.js";
import { withPinned } from "../../story/pin.js";
import { Gallery } from "../../ui/gallery.js";
import { Panel } from "../../ui/panel.js";
import { foldingTable, numeric, stats, table } from "../../ui/table.js";
import { keyNumbers } from "../summary.js";
import { leadingCurve, oddsTexts, valueText } from "./story.js";

const MOST_RATIOS = 200;

/** @param {Curves | AdditiveClassFit} result @returns {result is AdditiveClassFit} */
export const ofClasses = (result) => "curves" in result;

/** @param {AdditiveClassFit} fit @param {State} state */
function summaryParts(fit, state) {
  const odds = fit.proportional_odds;
  const headings = ["Term", ...numeric("df", "χ²", "p: any effect", ...(odds ? ["p: proportional odds"] : []))];
  const rows = fit.terms.map(({ name, df, test }) => [
    name,
    number(df, 3),
    number(test.statistic, 3),
    pValue(test.p_value),
    ...(odds ? [pValue(odds.terms.find((one) => one.name === name)?.p_value ?? null)] : []),
  ]);
  const note = prose(
    "Each test is over all the classes, allows for the other terms, and is approximate for a smooth. A large p means that these data do not show an effect, not that there is none.",
    odds &&
      `The model takes each effect to be the same at every cut between the classes, and a small last p speaks against that. For all the terms together, p is ${pValue(odds.p_value).replace("<", "under")}.`,
  );
  return [
    el("h2", {}, `Additive model for the classes of ${state.y}`),
    el("div", { id: "numbers" }, stats(keyNumbers(fit))),
    table("Terms", headings, rows),
    footnote(note),
  ];
}

/** @param {AdditiveClassFit} fit */
function ratioParts(fit) {
  const { ordered } = familyOf(fit);
  const rows = fit.terms.flatMap(({ coefficients, baseline }) =>
    (coefficients ?? []).map(({ name, level = null, step, ...own }) => [
      baseline != null ? `${name}, against ${baseline}` : step ? `${name}, per ${stepText(step)}` : name,
      ...(ordered ? [] : [level]),
      ...oddsTexts(own),
    ]),
  );
  if (!rows.length) return [];
  const headings = [
    "Term",
    ...(ordered ? [] : ["Class"]),
    ...numeric("Odds ratio", `${percent(fit.coverage)} interval`),
  ];
  const note = prose(
    `Each multiplies the odds of ${ordered ? "a higher class" : `its class against ${fit.levels[0]}`}; for a number, with each step or else each unit.`,
    rows.length > MOST_RATIOS &&
      `The first ${MOST_RATIOS} of ${number(rows.length)} are shown, and the download has all.`,
  );
  return [
    el("h2", {}, "Odds ratios"),
    foldingTable("Odds ratios", headings, rows.slice(0, MOST_RATIOS)),
    footnote(note),
  ];
}

/** @param {Dataset} dataset @param {AdditiveClassFit} fit @param {ClassCurve} curve */
function captionOf(dataset, { held, coverage, figures }, { column, categorical }) {
  const others = Object.entries(held).filter(([name]) => name !== column);
  const roles = figures?.[`chances:${column}`].data.map(({ meta }) => meta.role);
  const dotted = roles?.includes("observed");
  return prose(
    dotted
      ? `Each class’s probability, with ${categorical ? "" : "pointwise "}${percent(coverage)} ${categorical ? "intervals" : "bands"}. Open marks are the shares in the data.`
      : "Each class’s probability. There are too many for bands; the download has them.",
    others.length &&
      `The fit holds ${joined(others.map(([name, cell]) => `${name} at ${valueText(dataset, name, cell)}`))}${dotted ? "; the shares hold nothing fixed, so they may lie off it" : ""}.`,
  );
}

/** @param {Dataset} dataset @param {Store} store */
export function classView(dataset, store) {
  const [first, others] = [new Panel("chances", { tall: true }), new Gallery("chances")];
  const [body, steps] = [div("stack"), stepFields(store, "odds")];
  const ratios = el("section", { id: "odds-ratios", className: "card panel", hidden: true }, body, steps.node);
  return {
    above: first.node,
    below: [others.node, ratios],
    summaryParts,
    /** Without a fit it is hidden. @param {AdditiveClassFit} [fit] @param {Reply} [pinned] */
    show(fit, pinned) {
      const panels = (fit?.curves ?? []).flatMap((curve) => {
        const key = `chances:${curve.column}`;
        if (!fit?.figures?.[key]) return [];
        const figure = withPinned(fit.figures[key], pinned?.figures?.[key]);
        return { column: curve.column, title: `By ${curve.column}`, figure, caption: captionOf(dataset, fit, curve) };
      });
      const main = panels.find(({ column }) => fit && column === leadingCurve(fit)?.column);
      first.show(main?.title ?? "", main?.figure, main?.caption ?? "");
      others.show(panels.filter((panel) => panel !== main));
    },
    /** @param {AdditiveClassFit} [fit] */
    showRatios(fit) {
      body.replaceChildren(...(fit ? ratioParts(fit) : []));
      ratios.hidden = !body.firstChild;
      const all = fit?.terms.flatMap(({ coefficients }) => coefficients ?? []) ?? [];
      steps.show(all.flatMap(({ name, step }) => (step ? [[name, step]] : [])));
    },
  };
}
