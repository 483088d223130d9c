// Each question: what it adds to the fit's request, and how its reply is told and drawn.

import { allows } from "../lib/capabilities.js";
import { percent, prose } from "../lib/format.js";
import { isUnexplained } from "../noise/result.js";
import { neutralOffset } from "../response.js";
import { onScale } from "../story/words.js";
import { upright } from "../ui/theme.js";
import { AVERAGE } from "./average.js";
import { CENTILES } from "./centiles.js";
import { checks, comparison, crossings, gap, shape } from "./sentences.js";
import { cellOf } from "./values.js";

/**
 * @typedef {object} Asked
 * @property {Dataset} dataset
 * @property {State} state
 * @property {string} method
 * @property {Column | undefined} column The one that the curve runs along.
 * @property {Column | undefined} response If it is a time.
 * @property {import("./sentences.js").Names} names
 * @property {Curves} curves The page's own fit.
 * @property {{at: string, reference: string, target: string, kept: State}} values
 * @property {string | undefined} between The column whose groups are compared.
 * @property {string[]} levels Of `between`.
 * @property {boolean} levelled Whether an average sets a category, which is then `between`.
 * @property {string | undefined} baseline
 * @property {Record<string, Cell> | undefined} hold The level of `between` that centiles are drawn for, if one is chosen.
 * @typedef {object} Question
 * @property {string} name
 * @property {string} field That of the request which asks it.
 * @property {(asked: Asked) => Payload} request
 * @property {(fit: CurveFit, asked: Asked) => string[]} [each] Said of each group's fit.
 * @property {(reply: Curves, asked: Asked) => string[]} [all] Said once.
 * @property {(reply: Curves, asked: Asked) => string} note
 * @property {(figures: Record<string, Figure>, asked: Asked) => [string, Figure | undefined][]} plots
 * @property {(reply: Curves, asked: Asked) => Node[]} [below] Tables and downloads, under the words and the plots.
 */

/** @param {Asked} asked @param {string} text */
const cell = ({ column }, text) => (column ? cellOf(column, text) : text);

/** The wider bands that are asked for, of those that the family has. @param {Asked} asked */
const wider = ({ state, method }) =>
  ["simultaneous", "prediction"].filter(
    (kind) => (state.bands || kind) === kind && allows(method, state, "intervals", kind),
  );

/** @param {Figure | undefined} figure @param {Asked} asked */
function withUprights(figure, asked) {
  const { reference, at } = asked.values;
  const shapes = [upright("reference", cell(asked, reference)), upright("at", cell(asked, at), "dash")];
  return figure && { ...figure, layout: { ...figure.layout, shapes: [...figure.layout.shapes, ...shapes] } };
}

/** @type {Question} */
export const SHAPE = {
  name: "Shape",
  field: "features",
  request: () => ({ features: true, derivative: 1 }),
  each: (fit, { names }) => shape(fit, names),
  note: ({ fits }) =>
    fits.every(isUnexplained)
      ? "The settings under Noise, or a more flexible curve, may mend that."
      : `“Surely” holds for all of a curve’s stretches at once, with ${percent(fits[0].coverage)} confidence, so it is stricter than the slope’s pointwise band. Elsewhere the direction is undecided.${fits.length > 1 ? "" : " Green is a sure rise, and orange a sure fall."}`,
  plots: ({ curve, derivative }, { state }) => [
    ["Rises, falls and turns", curve],
    [`Slope${onScale("of", state)}`, derivative],
  ],
};

/** @type {Question} */
const COMPARE = {
  name: "Compare two values",
  field: "reference",
  request(asked) {
    const { state, names, values, curves } = asked;
    const row = [
      ...(state.offset ? [[state.offset, neutralOffset(state)]] : []),
      ...Object.entries(curves.fits[0].held ?? {}),
      [names.x, cell(asked, values.at)],
    ];
    const at = Object.fromEntries(row.map(([name, value]) => [name, [value]]));
    return { at, reference: { [names.x]: cell(asked, values.reference) } };
  },
  each: (fit, { names, values }) => comparison(fit, names, values.at, values.reference),
  note: (_, { names, values }) =>
    `The curve compares every ${names.x} with ${values.reference}, the dotted line, where its pointwise band closes. The level line is no effect.`,
  plots: ({ contrast }, asked) => [[`Against ${asked.values.reference}`, withUprights(contrast, asked)]],
};

/** @type {Question} */
const REACH = {
  name: "Reach a value",
  field: "inverse",
  request: ({ values, response, names }) => ({
    inverse: [cellOf(response ?? { name: names.y, type: "number", missing: 0 }, values.target)],
  }),
  each: (fit, { names, values }) => crossings(fit, names, values.target),
  note: () => "An interval is the stretch over which the pointwise band holds that value.",
  plots: ({ curve }, { values }) => [[`Where the curve reaches ${values.target}`, curve]],
};

/** @type {Question} */
const GROUPS = {
  name: "Groups",
  field: "difference",
  request: ({ between, baseline }) => ({ difference: { column: between, baseline } }),
  all: (reply, { names }) =>
    reply.differences?.length
      ? reply.differences.map((one) => gap(one, reply, names))
      : [`No group shares a stretch of ${names.x} with the baseline.`],
  note({ differences, fits }, { state, names, between = "" }) {
    const [{ terms }] = fits;
    const varies = state.by || terms?.some(({ columns }) => columns.includes(between) && columns.includes(names.x));
    return prose(
      differences?.length &&
        !fits.every(isUnexplained) &&
        `“Surely” is read from the dashed band. ${differences[0].simultaneous.covers}`,
      "Groups are compared where both have data, with no allowance for making several comparisons.",
      !varies && `This model makes the gap the same at every ${names.x}; a smooth by ${between} lets it vary.`,
    );
  },
  plots: ({ differences }) => [["Each group against the baseline", differences]],
};

/** @type {Question} */
const BANDS = {
  name: "Bands",
  field: "intervals",
  request: (asked) => ({ intervals: wider(asked) }),
  all: ({ fits: [{ curve }] }) => [
    curve ? `Pointwise (shaded). ${curve.covers}` : "",
    curve?.simultaneous ? `Simultaneous (dashed). ${curve.simultaneous.covers}` : "",
    curve?.prediction ? `Prediction (dotted). ${curve.prediction.covers}` : "",
  ],
  note: ({ fits }) =>
    fits.length > 12
      ? "Bands are left out for so many groups."
      : "Use the pointwise band for one x chosen beforehand, and the simultaneous band to judge the whole shape.",
  plots: ({ curve }) => [["The curve and its bands", curve]],
};

/** @type {Question} */
export const CHECKS = {
  name: "Diagnostics",
  field: "diagnostics",
  request: () => ({ diagnostics: true }),
  each: checks,
  note: () =>
    "The checks are of what the noise model leaves unexplained. Residuals should show no pattern, and the points should follow a dotted diagonal. A row with high leverage and a large residual pulls the fit. A check that finds nothing does not prove the model right.",
  plots: ({ residuals, quantiles, leverage, calibration }) => [
    ["Residuals against the fit", residuals],
    ["Quantile plot", quantiles],
    ["Leverage", leverage],
    ["Calibration", calibration],
  ],
};

/** By the value of `ask` in the URL. */
export const QUESTIONS = new Map([
  ["", SHAPE],
  ["compare", COMPARE],
  ["average", AVERAGE],
  ["reach", REACH],
  ["groups", GROUPS],
  ["bands", BANDS],
  ["centiles", CENTILES],
  ["diagnostics", CHECKS],
]);
