// The chosen model, and the steps of the search.

import { familyOf } from "../lib/capabilities.js";
import { number, pValue } from "../lib/format.js";
import { RULES } from "../rules.js";
import { coefficientScale } from "../story/words.js";
import { coefficientTable, heading, scatterOf } from "../ui/coefficients.js";
import { numeric, table } from "../ui/table.js";

/** @param {SubsetFit} fit @returns {KeyNumbers} */
export function modelNumbers({ chosen, term_names, family, rows, proved }) {
  return [
    ["Terms", `${number(chosen.size)} of ${number(term_names.length)}`],
    ["df", number(chosen.df)],
    [familyOf({ family }).least_squares ? "RSS" : "Deviance", number(chosen.deviance)],
    ["BIC", number(chosen.bic, 5)],
    ["Proved best", proved ? "Yes" : "No"],
    ["Rows used", number(rows.used)],
  ];
}

/** @param {SubsetFit} fit @param {string | undefined} y @param {SubsetFit | undefined} pinned */
export const modelParts = (fit, y, pinned) => [
  heading("The chosen model", `${RULES[fit.chosen.by]}.${coefficientScale(fit, y)}`),
  coefficientTable(Object.keys(fit.chosen.coefficients), fit.chosen, pinned?.chosen, scatterOf(fit)),
];

/** @param {SubsetFit} fit */
export function stepParts({ steps }) {
  const rows = (steps ?? []).map(({ action, term, size, df, z, f, p_value }) => [
    `${action === "add" ? "Add" : "Drop"} ${term}`,
    number(size),
    number(df),
    number(z, 3),
    number(f, 3),
    pValue(p_value),
  ]);
  const note =
    "Each step tests the term moved, given the others then in the model. A term of several columns has no Z.";
  return [heading("Steps", note), table("Steps", ["Step", ...numeric("Size", "df", "Z", "F", "p")], rows)];
}
