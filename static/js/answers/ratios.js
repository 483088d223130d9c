// The table of odds, rate, mean or hazard ratios.

import { familyOf } from "../lib/capabilities.js";
import { columnOf } from "../lib/columns.js";
import { ratios as asRatios, intervalTexts } from "../lib/digits.js";
import { div, el, footnote } from "../lib/dom.js";
import { capitalised, counted, joined, percent, prose, pValue } from "../lib/format.js";
import { foldingTable, numeric } from "../ui/table.js";
import { stepFields, stepText } from "./steps.js";
import { valueText } from "./words.js";

const SHOWN = 200;

/** @param {Dataset} dataset @param {Ratio} ratio */
function compared(dataset, { column, value, against, step, held }) {
  /** @param {string} name @param {Cell} cell */
  const text = (name, cell) => valueText(columnOf(dataset, name), cell);
  const others = Object.entries(held).map(([name, cell]) => `${name} at ${text(name, cell)}`);
  const change = step ? `per ${stepText(step)}` : `${text(column, value)} against ${text(column, against)}`;
  return others.length ? `${change}, with ${joined(others)}` : change;
}

/** @param {CurveFit} fit @param {Ratio[]} ratios */
function note({ terms = [] }, ratios) {
  const curved = ratios.filter(({ kind }) => kind === "quartiles").map(({ column }) => column);
  return prose(
    ratios.length > SHOWN &&
      `These are the first ${SHOWN} of ${counted(ratios.length, "ratio")}. The CSV has them all.`,
    terms.length > 1 && "Each ratio allows for the other terms.",
    curved.length &&
      `For ${joined(curved)} it compares a high value with a low one, as a rule the quartiles. One ratio does not describe a curve, and its p is not the test of the term.`,
    terms.some(({ level_count }) => level_count) && "Ratios are within one level of a random term.",
  );
}

/** @param {Dataset} dataset @param {Store} store */
export function ratiosCard(dataset, store) {
  const [body, steps] = [div("stack"), stepFields(store, "ratio")];
  const node = el("section", { id: "ratios", className: "card panel fitted", hidden: true }, body, steps.node);

  /** Without ratios it is hidden. @param {CurveFit} [fit] */
  function show(fit) {
    const ratios = fit?.ratios ?? [];
    node.hidden = !ratios.length;
    steps.show(ratios.flatMap(({ column, step }) => (step ? [[column, step]] : [])));
    if (!fit || node.hidden) return body.replaceChildren();
    const name = capitalised(familyOf(fit).contrast.replace("-", " "));
    const rows = ratios
      .slice(0, SHOWN)
      .map((one) => [
        one.column,
        compared(dataset, one),
        ...intervalTexts([one.estimate, one.lower, one.upper], asRatios),
        pValue(one.p_value),
      ]);
    const headings = ["Column", "Compared", ...numeric(name, `${percent(fit.coverage)} interval`, "p")];
    body.replaceChildren(
      el("h2", {}, `${name}s`),
      foldingTable(`${name}s`, headings, rows),
      footnote(note(fit, ratios)),
    );
  }
  return { node, show };
}

/** @param {CurveFit} fit @returns {Sheets} */
export function ratioSheets(fit) {
  const ratios = fit.ratios ?? [];
  const keys = /** @type {const} */ (["column", "value", "against", "step", "estimate", "lower", "upper", "p_value"]);
  /** @param {Ratio} one */
  const row = (one) => [
    ...keys.map((key) => one[key]),
    Object.entries(one.held)
      .map((pair) => pair.join(" = "))
      .join(", "),
  ];
  return { Ratios: ratios.length > 0 && (() => [[...keys, "held"], ...ratios.map(row)]) };
}
