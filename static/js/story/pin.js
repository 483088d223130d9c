// A pinned fit, beside the current one. In the URL, `pin` is the pinned view's own query.

import { queryOf } from "../lib/store.js";
import { timeText } from "../lib/times.js";
import { numeric, table } from "../ui/table.js";
import { GREY } from "../ui/theme.js";

const ROLES = ["curve", "dependence", "cv"];

/** @param {State} state @returns {State} */
export const pinning = (state) => ({ pin: queryOf({ ...state, pin: "", new: "", new_data: "", open: "", zoom: "" }) });

/** Where a curve of ratios is 1. @param {Figure} figure */
const originOf = ({ data }) => data.find(({ meta }) => meta.role === "reference")?.x[0];

/** Adds the pinned figure's lines, dashed, if it has the same axes and reference. @param {Figure} figure @param {Figure | undefined} pinned @returns {Figure} */
export function withPinned(figure, pinned) {
  if (
    !pinned ||
    originOf(figure) !== originOf(pinned) ||
    ["xaxis", "yaxis"].some((axis) => figure.layout[axis]?.title?.text !== pinned.layout[axis]?.title?.text)
  )
    return figure;
  const lines = pinned.data.filter(
    ({ meta, x, mode }) => ROLES.includes(meta.role) && x.length && (mode !== "markers" || meta.role === "cv"),
  );
  // Curves of several classes or groups are told apart by their colours.
  const several = lines.filter(({ meta }) => meta.role === "curve").length > 1;
  const timed = pinned.layout.meta?.time_axes?.includes("yaxis");
  const traces = lines.map(({ x, y, line, meta, hovertemplate }, i) => ({
    type: "scatter",
    mode: "lines",
    meta: { role: "pinned" },
    name: "Pinned",
    legendgroup: "pinned",
    showlegend: !i,
    x,
    y,
    line: {
      color: several && meta.role === "curve" ? line.color : GREY,
      width: several ? 1.5 : 2,
      dash: "dash",
      shape: line?.shape,
    },
    text: timed ? y.map((/** @type {number} */ value) => timeText(value, 1, true)) : undefined,
    hovertemplate: `Pinned: %{${timed ? "text" : (hovertemplate?.match(/%\{(y:[^}]*)/)?.[1] ?? "y:.4g")}}<extra></extra>`,
  }));
  return { data: [...figure.data, ...traces], layout: { ...figure.layout, showlegend: true } };
}

/** @param {KeyNumbers} current @param {KeyNumbers} pinned */
export function sideBySide(current, pinned) {
  const names = [...new Set([...current, ...pinned].map(([name]) => name))];
  const rows = names.map((name) => [name, ...[current, pinned].map((numbers) => new Map(numbers).get(name) ?? null)]);
  return table("This fit against the pinned one", ["Number", ...numeric("This", "Pinned")], rows);
}
