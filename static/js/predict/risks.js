// The times that risks are asked for, and the survival curves of typed rows.

import { axis, band, line, pen } from "../learn/kit/figures.js";
import { ROOT } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { percent, prose } from "../lib/format.js";
import { isTime } from "../lib/times.js";
import { entry } from "../ui/fields.js";
import { Panel } from "../ui/panel.js";

/** @typedef {{name: string, shown_as?: "time" | null}} Time */

/** More typed rows than this get no curves, and more than `BANDED` no bands. */
export const CURVES = 20;
const BANDED = 4;

/** @param {(changes: State) => void} set @param {string} placeholder */
export function horizonsControl(set, placeholder) {
  const spec = {
    key: "risk-horizons",
    label: "Risk by time",
    help: "One or more, with commas, in the units of the time.",
    value: (/** @type {State} */ state) => state.horizons ?? "",
    changes: (/** @type {string} */ horizons) => ({ horizons }),
  };
  return entry(spec, { type: "text", placeholder })(set);
}

/** Both corners of each step, since Plotly would step the two edges of a band in opposite ways.
 * @param {SurvivalCurve} curve @param {Value[]} values
 */
const corners = ({ times }, values) => ({
  x: times.flatMap((time, i) => (i ? [time, time] : time)).map(Number),
  y: values.flatMap((value, i) => (i ? [values[i - 1], value] : value)),
});

/** Before the first event there is no interval, and the band closes on the curve. @param {SurvivalCurve} curve @param {number} row */
function bandOf(curve, row) {
  const { estimate, lower, upper } = curve;
  if (!lower || !upper) return [];
  const [low, high] = [lower, upper].map((own) => {
    const closed = own.map((value, i) => value ?? estimate[i]);
    return corners(curve, closed);
  });
  return band("band", low.x, low.y.map(Number), high.y.map(Number), row);
}

/** @param {[number, SurvivalCurve][]} rows @param {Time} time @returns {Figure} */
function figureOf(rows, time) {
  const bands = rows.length > BANDED ? [] : rows.flatMap(([row, curve]) => bandOf(curve, row));
  const lines = rows.map(([row, { times, estimate }]) => {
    const name = `Row ${row + 1}`;
    const hovertemplate = `${name}: %{y:.1%}${isTime(time) ? "" : " at %{x:.5~g}"}<extra></extra>`;
    return line("survival", times, estimate, { ...pen(row), shape: "hv" }, { name, hovertemplate });
  });
  const layout = {
    xaxis: axis(time.name, { rangemode: "tozero" }),
    yaxis: axis("Chance of no event yet", { range: [0, 1.02], tickformat: ".0%" }),
    margin: { l: 56, r: 16, t: 28, b: 44 },
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
    meta: { time_axes: isTime(time) ? ["xaxis"] : [] },
  };
  return { data: [...bands, ...lines], layout };
}

/** @type {Promise<unknown> | undefined} */
let plotly;

/** The Models page has no other plot, so it waits for Plotly only here. */
export function loadPlotly() {
  if ("Plotly" in globalThis) return;
  plotly ??= new Promise((onload) =>
    document.head.append(el("script", { src: `${ROOT}/vendor/plotly/plotly.min.js`, onload, onerror: onload })),
  );
  return plotly;
}

export function survivalPanel() {
  const panel = new Panel("row-survival");
  panel.node.className = "panel";

  /** @param {(SurvivalCurve | null | undefined)[]} curves One for each typed row. @param {Time} time @param {Value} [coverage] */
  function show(curves, time, coverage) {
    /** @type {[number, SurvivalCurve][]} */
    const rows = curves.flatMap((curve, row) => (curve?.estimate.some((one) => one !== null) ? [[row, curve]] : []));
    const banded = rows.length <= BANDED && rows.some(([, { lower }]) => lower);
    const caption = prose(
      "The chance that a row like each has had no event by then.",
      banded && `Bands are ${percent(Number(coverage))}, at each time.`,
    );
    panel.show("Survival of these rows", rows.length ? figureOf(rows, time) : undefined, caption);
  }
  return { node: panel.node, show, hide: () => panel.show("", undefined, "") };
}
