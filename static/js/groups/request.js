// From the groups page's state to its requests, and to each group's own page.
import { requestOf as curveRequest } from "../curve/request.js";
import { columnOf, isAxis } from "../lib/columns.js";
import { address } from "../lib/store.js";
import { clausesOf, withClauses } from "../rows/where.js";

/** @param {Dataset} dataset @param {State} state @returns {Call} */
export function requestOf(dataset, state) {
  if (!state.by) throw new Error("Choose a Group: the column that says which curve each row belongs to.");
  const { route, body } = curveRequest(dataset, { ...state, derivative: "", log_x: "", log_y: "" });
  return { route, body: { ...body, detail: "summary" } };
}

/** The same settings for these groups alone. @param {State} state @param {Cell[]} levels @returns {State} */
export const narrowed = (state, levels) => ({
  ...state,
  ...withClauses([...clausesOf(state), { column: state.by ?? "", in: levels.filter((level) => level !== null) }]),
});

/** One group's fit on the Curve page. @param {Dataset} dataset @param {State} state @param {Group} group */
export function curveAddress(dataset, state, { level, summary }) {
  const { by = "", sort, search, from, own_y, pin, zoom, ...settings } = state;
  if (settings.df && summary?.warnings.some(({ code }) => code === "df-capped"))
    settings.df = String(Math.round(Number(summary.df)));
  const column = columnOf(dataset, by);
  // The controls under Rows show numbers and dates as a range.
  const test = column && isAxis(column) ? { at_least: level, at_most: level } : { in: level === null ? [] : [level] };
  return address("curve", { ...settings, ...withClauses([...clausesOf(state), { column: by, ...test }]) });
}
