// A title, a figure and a caption for each term.
/** @import { CurveFit, Dataset, Figure, TermFit } from "../types.js" */
import { columnOf } from "../lib/columns.js";
import { counted, number } from "../lib/format.js";

/** The result does not name a category's baseline: it is the one level of the column that has no coefficient.
 * @param {Dataset} dataset @param {TermFit} term @param {Figure} figure @returns {Figure}
 */
function withBaseline(dataset, { name, columns, coefficients = [] }, figure) {
  const named = new Set(coefficients.map((one) => one.name));
  const column = columnOf(dataset, columns[0]);
  const left = (column?.levels ?? [String(column?.min)]).filter((level) => !named.has(`${name}=${level}`));
  const { xaxis, meta } = figure.layout;
  if (!meta?.levels || left.length !== 1 || meta.levels !== column?.distinct) return figure;
  // Plotly reads tags in labels.
  const label = left[0].replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return { ...figure, layout: { ...figure.layout, xaxis: { ...xaxis, ticktext: xaxis.ticktext.with(0, label) } } };
}

/** @param {TermFit} term @param {Figure} figure */
function captionOf(term, { layout: { meta = {} } }) {
  return [
    `df ${number(term.df, 3)}.`,
    term.surface && "Dots are rows. It is blank far from the data.",
    meta.levels && "Each level against the first.",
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
      ...(flat
        ? [{ title: term.name, figure: withBaseline(dataset, term, flat), caption: captionOf(term, flat) }]
        : []),
      ...(solid
        ? [{ title: `${term.name} in 3-D`, figure: solid, caption: "The height is the effect. Drag to turn it." }]
        : []),
    ];
  });
}
