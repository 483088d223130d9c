// The controls beside each question.
/** @import { Asked } from "./questions.js" */

import { isCensored, usualHorizon } from "../family/follow-up.js";
import { intervalsOf } from "../lib/capabilities.js";
import { choice, entry } from "../ui/fields.js";
import { USUAL } from "./centile-list.js";

/** @typedef {{axes: string[], categories: string[], levels: string[]}} Choices */

/** @type {Options} */
const BANDS = [
  ["", "Simultaneous and prediction"],
  ["simultaneous", "Simultaneous"],
  ["prediction", "Prediction"],
  ["pointwise", "Nothing"],
];

/** @param {string[]} names @returns {Options} */
const listed = (names) => names.map((name) => [name, name]);

/** @param {() => Asked & Choices} now @returns {Field[]} */
export function questionFields(now) {
  /** @param {string[]} asks */
  const during =
    (...asks) =>
    (/** @type {State} */ state) =>
      asks.includes(state.ask ?? "") && Boolean(now().column);
  /** @param {State} state */
  const ofLevel = (state) => during("centiles")(state) && !state.by && now().levels.length > 0;
  /** @param {"at" | "reference" | "target"} key @param {string} label @param {string[]} asks */
  const value = (key, label, ...asks) =>
    entry(
      {
        key,
        label,
        half: true,
        when: (state) => during(...asks)(state) && !now().levelled,
        value: () => now().values[key],
        changes: (text) => ({ ...now().values.kept, [key]: text.trim() }),
      },
      { type: "text" },
    );
  return [
    choice(
      {
        key: "along",
        label: "Read along",
        when: ({ ask }) => ask !== "diagnostics" && ask !== "average" && now().axes.length > 0,
        value: () => now().names.x,
        changes: (along) => ({ along, at: "", reference: "" }),
      },
      () => listed(now().column ? now().axes : ["", ...now().axes]),
    ),
    choice(
      {
        key: "set",
        label: "Give everyone the same",
        when: during("average"),
        value: () => now().names.x,
        changes: (set) => ({ set, baseline: "" }),
      },
      () => listed([...now().categories, ...now().axes]),
    ),
    value("at", "At", "compare", "average"),
    value("reference", "Against", "compare", "average"),
    entry(
      {
        key: "average-horizons",
        label: "Risk by",
        when: (state) => during("average")(state) && isCensored(state),
        value: (state) => state.horizons || usualHorizon(now().dataset, state),
        changes: (horizons) => ({ horizons }),
      },
      { type: "text" },
    ),
    value("target", "Value to reach", "reach"),
    choice(
      {
        key: "between",
        label: "Groups of",
        half: true,
        when: (state) =>
          during("groups")(state)
            ? !state.by && now().categories.length > 0
            : during("centiles")(state) && now().categories.length > 1,
      },
      () => listed(now().categories),
    ),
    choice(
      {
        key: "baseline",
        label: "Baseline",
        half: true,
        when: (s) => (during("groups")(s) || now().levelled) && now().levels.length > 0,
      },
      () => listed(now().levels),
    ),
    choice(
      {
        key: "level",
        label: "Drawn for",
        half: true,
        when: ofLevel,
        value: () => String((now().hold ?? now().curves.fits[0].held)?.[now().between ?? ""]),
      },
      () => listed(now().levels),
    ),
    entry(
      {
        key: "centiles",
        label: "Centiles to draw",
        when: during("centiles"),
        value: (state) => state.centiles || USUAL,
      },
      { type: "text" },
    ),
    choice({ key: "bands", label: "Beside the pointwise band", when: during("bands") }, (state) =>
      intervalsOf(now().method, state) ? BANDS : [["", "Simultaneous"], BANDS[3]],
    ),
  ];
}
