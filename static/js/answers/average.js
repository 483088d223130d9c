// The question of averages: what the model expects if every row had one value of a column, and kept all its others.
/** @import { Asked, Question } from "./questions.js" */

import { saveCsv } from "../export/csv.js";
import { downloadButton } from "../export/taking.js";
import { horizonsOf, isCensored, timeColumn, usualHorizon } from "../family/follow-up.js";
import { familyOf } from "../lib/capabilities.js";
import { columnOf } from "../lib/columns.js";
import { intervalTexts, percentages, points, ratios } from "../lib/digits.js";
import { div } from "../lib/dom.js";
import { capitalised, counted, percent, prose } from "../lib/format.js";
import { foldingTable, numeric } from "../ui/table.js";
import { subject } from "./sentences.js";
import { cellOf } from "./values.js";
import { valueText } from "./words.js";

const TOLD = 3;

/**
 * @typedef {object} Line One average, and unless it is the `base`, how it compares with that.
 * @property {string} what
 * @property {number | undefined} horizon
 * @property {string} value
 * @property {boolean} base
 * @property {Value[]} mean Each of these three is an estimate and its two ends.
 * @property {Value[]} difference
 * @property {Value[]} ratio
 */

/** The column to set, and its levels if it is a category. Unless one is chosen, it is the likeliest treatment.
 * @param {Dataset} dataset @param {State} state @param {CurveFit} fit @param {string[]} names
 */
export function setColumn(dataset, state, { terms = [] }, names) {
  const name = [state.set, ...names.filter((one) => columnOf(dataset, one)?.distinct === 2), names[0]].find(
    (one) => one !== undefined && names.includes(one),
  );
  const own = terms.find(({ columns, baseline }) => baseline != null && columns[0] === name);
  const others = own?.coefficients?.map((one) => one.name.slice(own.name.length + 1)) ?? [];
  return { name, levels: own?.baseline == null ? undefined : [own.baseline, ...others] };
}

/** @param {Asked} asked */
const baseOf = ({ levelled, baseline, levels, values }) => (levelled ? (baseline ?? levels[0]) : values.reference);

/** @param {CurveFit} fit @param {Asked} asked @returns {Line[][]} One list for each horizon. */
function linesOf(fit, asked) {
  const { levelled, values, names, dataset } = asked;
  const found = levelled ? fit.curve : fit.predictions;
  const labels = levelled ? (fit.curve?.x.map(String) ?? []) : [values.reference, values.at];
  const parts = found?.risks ?? (found ? [{ ...found, estimate: found.mean, horizon: undefined }] : []);
  /** @param {Partial<Pick<Risk, "estimate" | "lower" | "upper">> | null | undefined} band @param {number} i */
  const at = (band, i) => [band?.estimate, band?.lower, band?.upper].map((own) => own?.[i] ?? null);
  return parts.map(({ horizon, ...part }) =>
    labels.map((value, i) => ({
      what:
        horizon === undefined
          ? subject(fit, names.y)
          : `the risk by ${valueText(timeColumn(dataset, asked.state), horizon)}`,
      horizon,
      value,
      base: levelled ? value === baseOf(asked) : i === 0,
      mean: at(part, i),
      difference: at(part.difference, i),
      ratio: at(part.ratio, i),
    })),
  );
}

/** Chances are in per cent, and times are written as times. @param {Line} line @param {Asked} asked */
function texts({ mean, difference, ratio }, { state, names }) {
  const chance = isCensored(state) || familyOf(state).binary;
  const [gap, ends] = intervalTexts(difference, chance ? points : names.amount);
  return [
    intervalTexts(mean, chance ? percentages : names.amount),
    [chance && difference[0] !== null ? `${gap} points` : gap, ends],
    intervalTexts(ratio, ratios),
  ];
}

/** @param {Line[]} lines @param {CurveFit} fit @param {Asked} asked */
function told(lines, { coverage }, asked) {
  const [base, others] = [lines.find((one) => one.base), lines.filter((one) => !one.base)];
  if (!base || others.length !== 1) return "";
  if (base.mean[0] === null || others[0].mean[0] === null) return `The fit does not determine ${base.what}.`;
  const [[mean], [difference, ends], [ratio, ratioEnds]] = texts(others[0], asked);
  return prose(
    `With ${asked.names.x} at ${others[0].value} for everyone, ${base.what} would be ${mean}, against ${texts(base, asked)[0][0]} at ${base.value}.`,
    `The difference is ${difference} (${percent(coverage)} interval ${ends})${others[0].ratio[0] === null ? "" : `, and the ratio ${ratio} (${ratioEnds})`}.`,
  );
}

/** @param {Line[]} lines @param {Asked} asked @returns {Sheet} */
function sheet(lines, { names }) {
  const headings = ["average", "difference", "ratio"].flatMap((name) => [name, `${name}_lower`, `${name}_upper`]);
  const timed = lines.some(({ horizon }) => horizon !== undefined);
  return [
    [names.x, ...(timed ? ["horizon"] : []), ...headings],
    ...lines.map((one) => [one.value, ...(timed ? [one.horizon] : []), ...one.mean, ...one.difference, ...one.ratio]),
  ];
}

/** @type {Question} */
export const AVERAGE = {
  name: "Average over everyone",
  field: "hold",
  request(asked) {
    const { dataset, state, names, values, column, levelled } = asked;
    /** @param {string} text */
    const cell = (text) => (column && (!levelled || Number.isFinite(Number(text))) ? cellOf(column, text) : text);
    return {
      hold: "average",
      along: names.x,
      reference: { [names.x]: cell(baseOf(asked)) },
      at: levelled ? undefined : { [names.x]: [values.reference, values.at].map(cell) },
      horizons: horizonsOf(dataset, { ...state, horizons: state.horizons || usualHorizon(dataset, state) }),
    };
  },
  each: (fit, asked) =>
    linesOf(fit, asked)
      .slice(0, TOLD)
      .map((lines) => told(lines, fit, asked)),
  note: ({ fits: [{ averaged }] }, { names }) =>
    `Each of ${counted(averaged?.rows ?? 0, "row")} is given the same ${names.x} and keeps its other values, and the predictions are averaged. This is the effect of changing ${names.x} only if the model has every common cause of it and of the outcome.`,
  plots: ({ curve, risks }, { state, names, column }) => [
    [`Averaged over everyone, by ${names.x}`, column?.distinct === 2 ? undefined : isCensored(state) ? risks : curve],
  ],
  below({ fits: [fit] }, asked) {
    const [lines, timed] = [linesOf(fit, asked).flat(), isCensored(asked.state)];
    const note = `${percent(fit.coverage)} interval`;
    const titles = [timed ? "Risk" : capitalised(familyOf(fit).mean), "Difference", "Ratio"];
    const rows = lines.map((line) => [
      line.value,
      ...(timed ? [valueText(timeColumn(asked.dataset, asked.state), line.horizon ?? null)] : []),
      ...texts(line, asked).map(([own, ends], k) => (own === "–" || (k && line.base) ? null : `${own} (${ends})`)),
    ]);
    const headings = [asked.names.x, ...(timed ? ["By"] : []), ...numeric(...titles).map((one) => ({ ...one, note }))];
    const save = downloadButton("Averages (CSV)", () => saveCsv(`${asked.names.y} averages`, sheet(lines, asked)));
    return [foldingTable("Averages over everyone", headings, rows), div("tools", save)];
  },
};
