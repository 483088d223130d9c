// The settings of cross-validation that every page shares: `cv`, `folds` and `fold`, the column.
import { numeric } from "./response.js";
import { choice, columnChoice, entry } from "./ui/fields.js";

/** @type {Options} */
export const BY_COLUMN = [
  ["group", "Whole groups of a column"],
  ["column", "Folds from a column"],
];

/** @param {State} state */
const usesColumn = ({ cv }) => BY_COLUMN.some(([key]) => key === cv);

/** It cannot also be a predictor. @param {State} state */
export const foldColumn = (state) => (usesColumn(state) ? state.fold : undefined);

/** The request's `cv`. @param {State} state @param {number} [folds] The default, if not the API's. */
export function foldsOf(state, folds) {
  if (usesColumn(state) && !state.fold) throw new Error("Choose the column that makes the folds.");
  if (state.cv === "column") return { column: state.fold };
  return { folds: numeric(state.folds) ?? folds, group: foldColumn(state) };
}

/** @param {State} state */
export const foldsText = (state) =>
  foldColumn(state) &&
  (state.cv === "group"
    ? `Rows with the same ${state.fold} were held out together.`
    : `The folds were given by ${state.fold}.`);

/**
 * @param {Dataset} dataset @param {(state: State) => Options} options The ways to hold rows out.
 * @param {(state: State) => boolean} on Whether any rows are held out.
 * @param {Partial<import("./ui/fields.js").Spec>} [way] @param {Partial<import("./ui/fields.js").Spec>} [count]
 */
export const foldFields = (dataset, options, on, way, count) => [
  choice(
    {
      key: "cv",
      label: "Cross-validation",
      help: "Hold out whole groups if rows belong together, as a patient’s visits do.",
      ...way,
    },
    options,
  ),
  columnChoice(
    { key: "fold", label: "Fold column", when: (state) => on(state) && usesColumn(state) },
    dataset.columns.filter(({ distinct }) => distinct !== 1),
  ),
  entry(
    {
      key: "folds",
      label: "Folds",
      help: "More are steadier, and slower.",
      when: (state) => on(state) && state.cv !== "column",
      ...count,
    },
    { min: "2", placeholder: "10" },
  ),
];
