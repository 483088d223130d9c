// The chosen predictors. The URL holds them as runs of column numbers, "1-18,20", because 20,000 names would not fit.

import { followUpColumns } from "../family/follow-up.js";
import { foldColumn } from "../folds.js";
import { isContinuous, isDated, isIdentifier, isPredictor } from "../lib/columns.js";
import { runs } from "../lib/format.js";
import { subjectOf } from "../noise/request.js";
import { responseRequest } from "../response.js";

/** @param {Dataset} dataset @param {Set<string>} names */
export function encode({ columns }, names) {
  const places = columns.flatMap(({ name }, i) => (names.has(name) ? i + 1 : []));
  return runs(places, "-").join(",") || "none";
}

/** @param {Dataset} dataset @param {string} text */
export function decode({ columns }, text = "") {
  const runs = [...text.matchAll(/(\d+)(?:-(\d+))?/g)];
  return new Set(
    runs.flatMap(([, from, to = from]) => columns.slice(Number(from) - 1, Number(to)).map(({ name }) => name)),
  );
}

/** The columns that have a part other than as predictors. @param {State} state */
export const withRoles = (state) =>
  [
    state.y,
    state.weights,
    state.trials,
    state.offset,
    subjectOf(state),
    foldColumn(state),
    ...followUpColumns(state),
  ].flatMap((name) => name || []);

/** The columns that could be predictors and have no other part. @param {Dataset} dataset @param {State} state */
export function offered({ columns, rows }, state) {
  const taken = withRoles(state);
  return columns
    .filter(
      (column) => (isPredictor(column) || isDated(column)) && column.missing < rows && !taken.includes(column.name),
    )
    .map(({ name }) => name);
}

/** @param {Dataset} dataset */
export const curvable = ({ columns }) => new Set(columns.filter(isContinuous).map(({ name }) => name));

/** @param {Dataset} dataset @param {State} state */
export function chosen(dataset, state, offer = offered) {
  const names = decode(dataset, state.x);
  return offer(dataset, state).filter((name) => names.has(name));
}

/** The response, and the chosen predictors as `x`. Folds and criteria take no account of the spread.
 * @param {Dataset} dataset @param {State} state */
export function listRequest(dataset, state, offer = offered) {
  const body = { ...responseRequest(dataset, { ...state, spread: "" }), x: chosen(dataset, state, offer) };
  if (!body.x.length) throw new Error("Choose at least one predictor.");
  return body;
}

/** The suggested predictors, or else all that are offered but the identifiers. The response is listed too, so that it
 * becomes a predictor when another column takes its place.
 * @param {Dataset} dataset @param {Suggestion | undefined} suggestion @returns {string[]}
 */
export const firstNames = (dataset, suggestion) =>
  suggestion?.method === "path" && Array.isArray(suggestion.request.x)
    ? [...suggestion.request.x, suggestion.request.y]
    : offered({ ...dataset, columns: dataset.columns.filter((column) => !isIdentifier(column)) }, {});
