// The chosen model as a table: the terms of MARS, or the leaves of a tree.

import { familyOf } from "../lib/capabilities.js";
import { columnOf } from "../lib/columns.js";
import { precise, widthAmong } from "../lib/digits.js";
import { el } from "../lib/dom.js";
import { number, rounded } from "../lib/format.js";
import { cellText, isTime } from "../lib/times.js";
import { linearPredictor } from "../story/words.js";
import { heading } from "../ui/coefficients.js";
import { numeric, table } from "../ui/table.js";

/** @typedef {{split: Split, met: boolean}} Step */
/** @typedef {OneOf<TreeNode | ClassNode>} AnyNode */

const LISTED = 300;

/** @param {string[]} texts */
const lines = (texts) => el("span", {}, ...texts.map((text) => el("div", {}, text)));

/** @param {MarsFit} fit @param {MarsTerm[]} terms */
function termParts(fit, terms) {
  const hint = "What the fit would lose without it, against the other terms";
  const headings = ["Term", ...numeric("Coefficient"), { title: "Share", hint, numeric: true }];
  const rows = [...terms]
    .sort((a, b) => (b.share ?? 0) - (a.share ?? 0))
    .map(({ name, coefficient, share }) => [name, number(coefficient), `${(100 * (share ?? 0)).toFixed(1)}%`]);
  const scale = linearPredictor(fit) && ` They add up to the ${linearPredictor(fit)}.`;
  const body = table("Terms", headings, [
    ...rows,
    [
      el("em", {}, "Intercept"),
      precise(fit.intercept, Math.sqrt(Number(fit.sizes[terms.length]?.rss) / fit.rows.used)),
      "",
    ],
  ]);
  return [heading("The terms", `(u)₊ is u where that is positive, and otherwise 0.${scale ?? ""}`), body];
}

/** One condition for each column on the way to a leaf. Later splits are the tighter. @param {Step[]} steps @param {Dataset} [dataset] For times. */
function conditions(steps, dataset) {
  /** @param {Step} step */
  function cut({ split: { column, threshold } }) {
    const own = dataset && columnOf(dataset, column);
    return typeof threshold === "number" && !isTime(own) ? rounded(threshold, 10) : cellText(own, threshold);
  }
  return [...new Set(steps.map(({ split }) => split.column))].map((column) => {
    const [yes, no] = [true, false].map((side) => steps.filter((s) => s.split.column === column && s.met === side));
    const [upper, lower] = [yes.at(-1), no.at(-1)];
    if (upper?.split.levels) return `${column} is ${upper.split.levels.join(" or ")}`;
    if (lower?.split.levels) return `${column} is not ${no.flatMap(({ split }) => split.levels).join(" or ")}`;
    if (!upper) return `${column} > ${lower && cut(lower)}`;
    return `${lower ? `${cut(lower)} < ` : ""}${column} ≤ ${cut(upper)}`;
  });
}

/** @param {AnyNode[]} nodes @param {number} place @param {Step[]} steps @returns {{node: AnyNode, steps: Step[]}[]} */
function leaves(nodes, place, steps) {
  const { split } = nodes[place];
  if (!split) return [{ node: nodes[place], steps }];
  return [true, false].flatMap((met) => leaves(nodes, met ? split.yes : split.no, [...steps, { split, met }]));
}

/** Its mean, or the probability of each class. @param {AnyNode} node @param {string[] | undefined} levels */
const predicted = ({ mean, classes }, levels) => levels?.map((level) => classes?.[level]) ?? [mean];

/** @param {AdaptiveFit} fit @param {AnyNode[]} nodes @param {Dataset} dataset */
function leafParts(fit, nodes, dataset) {
  const headings = ["Where", ...numeric("Rows", ...(fit.levels ?? [familyOf(fit).binary ? "Probability" : "Mean"]))];
  const all = leaves(nodes, 0, []);
  const width = widthAmong(all.map(({ node }) => node.mean));
  const rows = all
    .slice(0, LISTED)
    .map(({ node, steps }) => [
      steps.length ? lines(conditions(steps, dataset)) : "Everywhere",
      number(node.rows),
      ...predicted(node, fit.levels).map((value) => (fit.levels ? Number(value).toFixed(3) : precise(value, width))),
    ]);
  const cut = all.length > LISTED ? ` The first ${LISTED} of ${number(all.length)} are listed.` : "";
  return [
    heading(
      "The leaves",
      `From the tree’s left to its right${fit.levels ? ", with the probability of each class" : ""}.${cut}`,
    ),
    table("Leaves", headings, rows),
  ];
}

/** @param {AnyNode[]} nodes @param {string[] | undefined} levels @returns {Sheet} */
export const leafSheet = (nodes, levels) => [
  ["where", "rows", ...(levels ?? ["prediction"])],
  ...leaves(nodes, 0, []).map(({ node, steps }) => [
    conditions(steps).join(" and "),
    node.rows,
    ...predicted(node, levels),
  ]),
];

/** Boosted trees are too many to list, and get nothing. @param {AdaptiveFit} fit @param {Dataset} dataset */
export function modelParts(fit, dataset) {
  if (fit.terms) return termParts(fit, fit.terms);
  return fit.nodes ? leafParts(fit, fit.nodes, dataset) : [];
}
