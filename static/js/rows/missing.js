// What a fit did about missing values, and the ways to change that.
import { followUpColumns } from "../family/follow-up.js";
import { button, el } from "../lib/dom.js";
import { counted, number, prose } from "../lib/format.js";
import { choice } from "../ui/fields.js";

/** @typedef {Reply["rows"]} Rows */

export const missingField = () =>
  choice(
    {
      key: "missing",
      label: "Missing values",
      help: "A predictor’s missing number is filled with its mean, and a missing label becomes a level.",
    },
    [
      ["", "Automatic"],
      ["drop", "Drop their rows"],
      ["fill", "Fill them"],
    ],
  );

/** @param {Rows} rows */
function droppedText({ dropped, costliest }) {
  if (!costliest) return "";
  // A warning counts them.
  return costliest.missing === dropped
    ? `Every dropped row lacks ${costliest.column}.`
    : `The column that cost the most rows is ${costliest.column}, which ${number(costliest.missing)} of them lack${costliest.missing === 1 ? "s" : ""}.`;
}

/** @param {Rows} rows */
function filledText({ filled, most_filled: most }) {
  if (!filled || !most) return "";
  const values = `${counted(filled, "missing value")} ${filled === 1 ? "was" : "were"} filled`;
  return most.missing === filled
    ? `${values} in ${most.column}.`
    : `${values}. The column with the most is ${most.column}, with ${number(most.missing)}.`;
}

/** @param {Rows} rows */
export const missingText = (rows) => prose(filledText(rows), droppedText(rows));

/** @param {Rows} rows */
export const fillingMethods = ({ filled }) =>
  filled &&
  `We filled ${counted(filled, "missing value")} among the predictors: a number with its column’s mean, which any cross-validation learnt again inside each fold, and a label with a level of its own.`;

/** The line under a fit's summary. @param {Pick<Store, "set">} store */
export function missingLine(store) {
  const words = el("span");
  let other = "";
  const change = button("", () => store.set({ missing: other }));
  const node = el("p", { id: "missing", className: "noise", hidden: true }, words, " ", change);

  /** @param {Rows} rows @param {State} state */
  function show(rows, state) {
    const neverFilled = [
      state.y,
      state.weights,
      state.trials,
      state.offset,
      state.by,
      state.subject,
      state.series,
      ...followUpColumns(state),
    ];
    other = rows.filled ? "drop" : "fill";
    words.replaceChildren(missingText(rows));
    change.replaceChildren(rows.filled ? "Drop their rows instead" : "Fill instead");
    change.hidden = !rows.filled && (state.missing === "fill" || neverFilled.includes(rows.costliest?.column));
    node.hidden = !words.textContent;
  }
  return { node, show };
}
