// A title, a figure and a caption for each term.
/** @import { CurveFit, Dataset, Figure, TermFit } from "../types.js" */
import { columnOf } from "../lib/columns.js";
import { counted, number } from "../lib/format.js";

/** The one level of the column that has no coefficient. @param {Dataset} dataset @param {TermFit} term */
function baselineOf(dataset, { name, columns, coefficients = [] }) {
  const named = new Set(coefficients.map((one) => one.name));
  const left = columnOf(dataset, columns[0])?.levels?.filter((level) => !named.has(`${name}=${level}`));
  return left?.length === 1 ? `the baseline, ${left[0]}` : "the baseline";
}

/** @param {Dataset} dataset @param {TermFit} term @param {Figure} figure */
function captionOf(dataset, term, { layout: { meta = {} } }) {
  return [
    `df ${number(term.df, 3)}.`,
    term.surface && "Dots are rows. It is blank far from the data.",
    meta.levels && `Each level against ${baselineOf(dataset, term)}.`,
    meta.levels_drawn < meta.levels && `Only the first ${meta.levels_drawn} levels are drawn.`,
    meta.points_beyond && `${counted(meta.points_beyond, "far residual")} off the plot.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Dataset} dataset @param {CurveFit} fit */
export function termPanels(dataset, { terms = [], figures = {} }) {
  return terms.flatMap((term) => {
    const [flat, solid] = [figures[`term:${term.name}`], figures[`surface:${term.name}`]];
    return [
      ...(flat ? [{ title: term.name, figure: flat, caption: captionOf(dataset, term, flat) }] : []),
      ...(solid ? [{ title: `${term.name} in 3-D`, figure: solid, caption: "Drag to turn it." }] : []),
    ];
  });
}
