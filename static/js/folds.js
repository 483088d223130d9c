// The settings of cross-validation that every page shares: `cv`, `folds` and `fold`, the column.

import { capabilities } from "./lib/capabilities.js";
import { numeric } from "./response.js";
import { choice, columnChoice, entry } from "./ui/fields.js";

/** @type {Options} */
export const WAYS = [
  ["", "Random folds"],
  ["group", "Whole groups of a column"],
  ["column", "Folds from a column"],
];

/** @param {State} state */
const usesColumn = ({ cv }) => cv === "group" || cv === "column";

/** It cannot also be a predictor. @param {State} state */
export const foldColumn = (state) => (usesColumn(state) ? state.fold : undefined);

/** The request's `cv`. @param {State} state @param {number | null} [folds] The default, to spell it out. */
export function foldsOf(state, folds) {
  if (usesColumn(state) && !state.fold) throw new Error("Choose the column that makes the folds.");
  if (state.cv === "column") return { column: state.fold };
  return { folds: numeric(state.folds) ?? folds, group: foldColumn(state) };
}

export const HELD_OUT_TIMES =
  "A fold was scored by the partial likelihood of all rows less that of the fitted rows (Verweij and van Houwelingen), and Harrell’s concordance was taken within folds.";

/** @param {State} state */
export const foldsText = (state) =>
  foldColumn(state) &&
  (state.cv === "group"
    ? `Rows with the same ${state.fold} were held out together.`
    : `The folds were given by ${state.fold}.`);

/**
 * @param {Dataset} dataset @param {(state: State) => string} method
 * @param {object} [own] What differs on a page.
 * @param {(state: State) => boolean} [own.on] Whether any rows are held out.
 * @param {(state: State) => Options} [own.ways] The ways to hold them out.
 * @param {Partial<import("./ui/fields.js").Spec>} [own.way] @param {Partial<import("./ui/fields.js").Spec>} [own.count]
 */
export const foldFields = (dataset, method, { on = () => true, ways = () => WAYS, way, count } = {}) => [
  choice(
    {
      key: "cv",
      label: "Cross-validation",
      help: "Random folds keep to any subjects or series under Noise.",
      ...way,
    },
    ways,
  ),
  columnChoice(
    { key: "fold", label: "Fold column", when: (state) => on(state) && usesColumn(state) },
    dataset.columns.filter(({ distinct }) => distinct !== 1),
  ),
  entry({
    key: "folds",
    label: "Folds",
    help: "More are steadier, and slower.",
    when: (state) => on(state) && state.cv !== "column",
    range: (state) => capabilities.methods[method(state)].numbers["cv.folds"],
    ...count,
  }),
];
