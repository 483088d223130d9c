// The summary's columns, and the search and order of its rows.

import { familyOf } from "../lib/capabilities.js";
import { plainly } from "../lib/wording.js";
import { warningTitle } from "../ui/messages.js";

/** @typedef {{key: string, title: string, hint?: string, value: (group: Group, place: number) => number | null | undefined}} SummaryColumn */

/** Why a group failed, or the titles of its warnings. @param {Group} group */
export const remarkOf = ({ summary, error }) =>
  error ? `Not fitted: ${plainly(error.detail)}` : [...new Set(summary?.warnings.map(warningTitle))].join(", ");

/** @param {State} state @returns {SummaryColumn[]} */
export const columnsOf = (state, spread = familyOf(state).has_scale) => [
  { key: "group", title: state.by ?? "", value: (_, place) => place },
  { key: "rows", title: "Rows", hint: "Rows used", value: ({ summary }) => summary?.rows.used },
  { key: "df", title: "df", hint: "Effective degrees of freedom", value: ({ summary }) => summary?.df },
  {
    key: "error",
    title: spread ? `Error (${familyOf(state).least_squares ? "σ" : "√φ"})` : "Error (deviance)",
    hint: spread ? "The spread of the rows about the curve" : "The group’s deviance",
    value: ({ summary }) => (spread ? summary?.sigma : summary?.deviance),
  },
  { key: "warnings", title: "Warnings", value: ({ summary }) => summary?.warnings.length ?? Number.MAX_VALUE },
];

/** In the URL, `sort` is a column's key, after a minus if it descends. @param {State} state */
export const orderOf = ({ sort = "" }) => ({ key: sort.replace(/^-/, "") || "group", descending: sort[0] === "-" });

/** The groups that match the search, in the chosen order. Those with no value come last. @param {Grouped} result @param {State} state */
export function listed({ groups }, state) {
  const [{ key, descending }, columns] = [orderOf(state), columnsOf(state)];
  const { value } = columns.find((column) => column.key === key) ?? columns[0];
  const wanted = (state.search ?? "").trim().toLowerCase();
  return groups
    .map((group, place) => ({ group, rank: (value(group, place) ?? Number.NaN) * (descending ? -1 : 1) }))
    .filter(({ group }) => !wanted || `${group.level}\n${remarkOf(group)}`.toLowerCase().includes(wanted))
    .sort((a, b) => Number(Number.isNaN(a.rank)) - Number(Number.isNaN(b.rank)) || a.rank - b.rank)
    .map(({ group }) => group);
}

/** Every group, in the table's order. @param {Grouped} result @param {State} state @returns {Sheet} */
export const summarySheet = (result, state) => [
  [state.by, "rows", "dropped", "df", "sigma", "deviance", "warnings", "error"],
  ...listed(result, { ...state, search: "" }).map(({ level, summary, error }) => [
    level,
    summary?.rows.used,
    summary?.rows.dropped,
    summary?.df,
    summary?.sigma,
    summary?.deviance,
    summary?.warnings.map(({ message }) => message).join(" "),
    error?.detail,
  ]),
];
