// The table of a linear model's coefficients.
import { familyOf } from "../lib/capabilities.js";
import { precise } from "../lib/digits.js";
import { el, footnote } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { table } from "./table.js";

/** @typedef {Pick<Chosen, "intercept" | "coefficients">} Linear */

/** @param {string} title @param {string} note */
export const heading = (title, note) => el("div", {}, el("h2", {}, title), footnote(note));

/** A long name may wrap after its separators. @param {string} name */
export const term = (name) => el("span", {}, ...name.split(/(?<=[_.=:])/).flatMap((part) => [part, el("wbr")]));

/** @param {Pick<Fit, "family" | "rows"> & {chosen: {deviance: Value}}} fit */
export const scatterOf = (fit) =>
  familyOf(fit).least_squares ? Math.sqrt(Number(fit.chosen.deviance) / fit.rows.used) : Number.NaN;

/** With a pinned model, its coefficients take the last column, and its own terms are listed too.
 * @param {string[]} names @param {Linear} model @param {Linear | undefined} pinned
 * @param {number} scatter That of the rows about the fit, which the intercept must not round away.
 * @param {{heading: import("./table.js").Heading, cell: (name: string) => Node}} [more]
 */
export function coefficientTable(names, model, pinned, scatter, more) {
  /** @param {Linear} one @param {string} name */
  const value = ({ coefficients }, name) => number(Object.hasOwn(coefficients, name) ? coefficients[name] : 0);
  const others = Object.entries(pinned?.coefficients ?? {})
    .flatMap(([name, size]) => (size ? name : []))
    .slice(0, 300);
  const last = pinned
    ? { heading: { title: "Pinned", numeric: true }, cell: (/** @type {string} */ name) => value(pinned, name) }
    : more;
  const rows = [...new Set([...names, ...others])].map((name) => [
    term(name),
    value(model, name),
    ...(last ? [last.cell(name)] : []),
  ]);
  return table(
    "Coefficients",
    ["Term", { title: "Coefficient", numeric: true }, ...(last ? [last.heading] : [])],
    [
      ...rows,
      [
        el("em", {}, "Intercept"),
        precise(model.intercept, scatter),
        ...(last ? [pinned ? precise(pinned.intercept, scatter) : ""] : []),
      ],
    ],
  );
}

/** @param {Linear} model @returns {Sheet} */
export const coefficientSheet = ({ intercept, coefficients }) => [
  ["term", "coefficient"],
  ["(intercept)", intercept],
  ...Object.entries(coefficients),
];
