// The question of centiles: the fan, its check, and its downloads.
/** @import { Asked, Question } from "./questions.js" */

import { byColumns, saveCsv, stacked } from "../export/csv.js";
import { downloadButton } from "../export/taking.js";
import { widthAmong } from "../lib/digits.js";
import { div, el, footnote } from "../lib/dom.js";
import { counted, joined, prose } from "../lib/format.js";
import { table } from "../ui/table.js";
import { centilesOf, ordinal } from "./centile-list.js";

const TABLES = 12;

/** @param {Share} share */
const shareText = ({ under, up_to }) =>
  `${under.toFixed(1)}${up_to == null || up_to.toFixed(1) === under.toFixed(1) ? "" : `–${up_to.toFixed(1)}`}%`;

/** @param {CurveFit} fit @param {Asked} asked */
function spanned({ curve }, { names: { x, y, place, amount } }) {
  const lines = curve?.centiles ?? [];
  const [low, high] = [lines[0], lines.at(-1)];
  if (!curve || !low || !high) return "";
  const ends = [0, -1].flatMap((i) => [low, high].map(({ values }) => values.at(i)));
  const widths = [ends.slice(0, 2), ends.slice(2), low.values].map(widthAmong).filter((width) => width > 0);
  const write = amount(Math.min(...widths.slice(0, 2)), ends);
  /** @param {number} i */
  const at = (i) =>
    `${low === high ? "" : `${write(low.values.at(i))} to `}${write(high.values.at(i))} with ${x} at ${place(curve.x.at(i) ?? null)}`;
  const what =
    low === high
      ? `The ${ordinal(low.centile)} centile of ${y} is`
      : `From the ${ordinal(low.centile)} to the ${ordinal(high.centile)} centile, ${y} runs from`;
  return `${what} ${at(0)}, and ${low === high ? "" : "from "}${at(-1)}.`;
}

/** @param {CentileCheck} check */
function verdict({ shares, rows }) {
  const off = shares.filter(({ overall, fifths }) => [overall, ...fifths].some((one) => one.off));
  const thin = shares.filter(({ centile }) => rows * Math.min(centile, 100 - centile) < 500);
  /** @param {CentileShares[]} some */
  const named = (some) => joined(some.map(({ centile }) => ordinal(centile)));
  return prose(
    off.length
      ? `The share of rows under the ${named(off)} is surely off where the table marks it.`
      : "Each line has about the right share of rows under it.",
    thin.length &&
      `With ${counted(rows, "row")}, fewer than 5 are expected beyond the ${named(thin)}: take that as rough.`,
  );
}

/** @param {CentileCheck} check @param {string} label @param {Asked} asked */
function checkTable({ shares, fifths, rows }, label, { names: { x, place } }) {
  const stretches = fifths.map(({ start, end, rows }) => ({
    title: start === end ? place(start) : `${place(start)} to ${place(end)}`,
    note: counted(rows, "row"),
    numeric: true,
  }));
  /** @param {Share} share */
  const cell = (share) => (share.off ? el("strong", {}, `${shareText(share)} (off)`) : shareText(share));
  const lines = shares.map(({ centile, overall, fifths }) => [ordinal(centile), ...[overall, ...fifths].map(cell)]);
  const title = `${label && `${label}: `}Rows under each line, by ${x}`;
  const all = { title: "All", note: counted(rows, "row"), numeric: true };
  return [el("h3", {}, title), table(title, ["Centile", all, ...stretches], lines)];
}

/** @param {CurveFit} fit @param {string} x */
const linesSheet = ({ curve }, x) =>
  byColumns([
    [x, curve?.x ?? []],
    ...(curve?.centiles ?? []).map(
      ({ centile, values }) => /** @type {[string, Cell[]]} */ ([`centile_${centile}`, values]),
    ),
  ]);

/** @param {CurveFit} fit @returns {Sheet} */
const checkSheet = ({ centile_check: check }) => [
  ["centile", "from", "to", "rows", "percent_under", "percent_under_or_on", "off"],
  ...(check?.shares ?? []).flatMap(({ centile, overall, fifths }) =>
    [overall, ...fifths].map(({ under, up_to, off }, i) => {
      const { start = null, end = null, rows = check?.rows } = check?.fifths[i - 1] ?? {};
      return [centile, start, end, rows, under, up_to ?? under, Number(off)];
    }),
  ),
];

/** @param {Curves} reply @param {Asked} asked */
function downloads({ fits }, { state: { by }, names }) {
  /** @param {string} name @param {(fit: CurveFit, x: string) => Sheet} make */
  function offer(name, make) {
    const parts = () => fits.map((fit) => ({ labels: by ? [fit.label] : [], sheet: make(fit, names.x) }));
    return downloadButton(`${name} (CSV)`, () => saveCsv(`${names.y} ${name}`, stacked(by ? [by] : [], parts())));
  }
  return div("tools", offer("Centiles", linesSheet), offer("Shares", checkSheet));
}

/** @type {Question} */
export const CENTILES = {
  name: "Centiles",
  field: "centiles",
  request: ({ state, hold }) => ({ centiles: centilesOf(state), hold }),
  each: (fit, asked) => [spanned(fit, asked), fit.centile_check ? verdict(fit.centile_check) : ""],
  note: (_, { names, state }) =>
    prose(
      `These are centiles of ${names.y} itself, not a band for its mean, and they choose their own smoothness.`,
      state.offset && "They are drawn at an offset of 0, which few rows may be near. Predictions use each row’s own.",
      "While this question is open, predictions and a saved model have them too.",
    ),
  plots: ({ centiles }, { names }) => [[`Centiles of ${names.y}`, centiles]],
  below(reply, asked) {
    const checks = reply.fits.flatMap(({ centile_check: check, label }) => (check ? [{ check, label }] : []));
    const ties = checks.some(({ check }) => check.shares.some(({ overall }) => shareText(overall).includes("–")));
    const note = prose(
      "Each row is set against the centiles for its own values.",
      ties && "Where rows lie on a line, the share is given without and with them, and should span the centile.",
    );
    const tables = checks.slice(0, TABLES).flatMap(({ check, label }) => checkTable(check, label, asked));
    return [...tables, footnote(note), downloads(reply, asked)];
  },
};
