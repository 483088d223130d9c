// The value that a curve of hazard ratios is drawn against. The Answers' **Against** is the same setting.

import { cellOf } from "../answers/values.js";
import { isCensored } from "../family/follow-up.js";
import { columnOf } from "../lib/columns.js";
import { cellText } from "../lib/times.js";
import { entry } from "../ui/fields.js";
import { hasCurve } from "./words.js";

/** A typed value belongs to one response and one column. @param {State} state @param {string} column */
const about = ({ y }, column) => `${y}~${column}`;

/** For a request. @param {Dataset} dataset @param {State} state @param {string[]} axes Those that the curve may run along. */
export function referenceOf(dataset, state, axes) {
  const name = axes.find((one) => (state.about ? state.about === about(state, one) : axes.length === 1));
  const column = columnOf(dataset, name);
  if (!column || !state.reference || !isCensored(state)) return undefined;
  return { [column.name]: cellOf(column, state.reference) };
}

/** @param {Dataset} dataset @param {State} state */
const typedFor = (dataset, state) => (referenceOf(dataset, state, [state.x ?? ""]) ? (state.reference ?? "") : "");

/** For the curves of several groups. @param {Dataset} dataset @param {State} state */
export const withinGroups = (dataset, state) =>
  `Each group is compared with itself, at ${typedFor(dataset, state) || "its own median"}, so the heights do not compare the groups.`;

/** @param {Dataset} dataset @param {Store} store @param {() => CoxFit | undefined} shown */
export const referenceField = (dataset, store, shown) =>
  entry(
    {
      key: "origin",
      label: "Reference",
      half: true,
      when() {
        const fit = shown();
        return Boolean(fit && hasCurve(dataset, fit));
      },
      value(state) {
        if (state.by) return typedFor(dataset, state);
        const { along, reference } = shown() ?? {};
        return along ? cellText(columnOf(dataset, along), reference?.[along]) : "";
      },
      changes(text) {
        const own = about(store.state, shown()?.along ?? "");
        return { reference: text.trim(), about: own, ...(store.state.about !== own && { at: "", target: "" }) };
      },
    },
    { type: "text", placeholder: "The median" },
  )(store.set);
