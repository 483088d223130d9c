// The chosen model, and the steps of the search.
/** @import { SubsetFit } from "./types.js" */
import { el } from "../lib/dom.js";
import { number, pValue } from "../lib/format.js";
import { stats, table } from "../ui/table.js";
import { RULES } from "./request.js";

/** A long name may wrap after its separators. @param {string} name */
const term = (name) => el("span", {}, ...name.split(/(?<=[_.=:])/).flatMap((part) => [part, el("wbr")]));

/** @param {string} title @param {string} note */
const heading = (title, note) => el("div", {}, el("h2", {}, title), el("p", { className: "note" }, note));

/** @param {SubsetFit} fit */
export function modelNumbers({ chosen, term_names, family, rows, proved }) {
  return stats([
    ["Terms", `${number(chosen.size)} of ${number(term_names.length)}`],
    ["df", number(chosen.df)],
    [family === "gaussian" ? "RSS" : "Deviance", number(chosen.deviance)],
    ["BIC", number(chosen.bic, 5)],
    ["Proved best", proved ? "Yes" : "No"],
    ["Rows used", number(rows.used)],
  ]);
}

/** @param {SubsetFit} fit @param {string | undefined} y */
export function modelParts({ chosen, family, event }, y) {
  const scale =
    {
      binomial: ` Coefficients are log odds${event === undefined ? "" : ` that ${y} is ${event}`}.`,
      poisson: " Coefficients are on the log scale.",
    }[family] ?? "";
  const rows = Object.entries(chosen.coefficients).map(([name, value]) => [term(name), number(value)]);
  return [
    heading("The chosen model", `${RULES.get(chosen.by)}.${scale}`),
    table(
      "Coefficients",
      [{ title: "Term" }, { title: "Coefficient", numeric: true }],
      [...rows, [el("em", {}, "Intercept"), number(chosen.intercept)]],
    ),
  ];
}

/** @param {SubsetFit} fit */
export function stepParts({ steps = [] }) {
  const headings = ["Step", "Size", "df", "Z", "F", "p"].map((title, i) => ({ title, numeric: i > 0 }));
  const rows = steps.map(({ action, term, size, df, z, f, p_value }) => [
    `${action === "add" ? "Add" : "Drop"} ${term}`,
    number(size),
    number(df),
    number(z, 3),
    number(f, 3),
    pValue(p_value),
  ]);
  const note =
    "Each step tests the term moved, given the others then in the model. A term of several columns has no Z.";
  return [heading("Steps", note), table("Steps", headings, rows)];
}
