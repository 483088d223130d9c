import { number } from "../lib/format.js";
import { Latest } from "../lib/latest.js";
import { Panel } from "../ui/panel.js";
import { upright } from "../ui/theme.js";
import { isSmoothing } from "./request.js";
import { CRITERIA } from "./settings.js";

const TITLE = "Choosing the smoothness";

/** The figure stops a little past the minimum. This carries a trace on to a df further out.
 * @param {Attributes} trace @param {CriterionCurve} criterion @param {number} reach
 */
function extended(trace, { df, values }, reach) {
  if (!trace.x.length || reach <= Math.max(...trace.x)) return trace;
  const shift = trace.y[0] - (values[df.indexOf(trace.x[0])] ?? 0);
  const kept = df.flatMap((value, i) => (value !== null && value <= reach && values[i] !== null ? [i] : []));
  return { ...trace, x: kept.map((i) => df[i]), y: kept.map((i) => Number(values[i]) + shift) };
}

/** @param {Figure} figure @param {CriterionCurve[]} criteria @param {number} df @returns {Figure} */
function marked({ data, layout }, criteria, df) {
  return {
    data: data.map((trace, i) => extended(trace, criteria[i], 1.5 * df)),
    layout: { ...layout, shapes: [...layout.shapes, upright("current", df, "solid", 2.25)] },
  };
}

/** The criterion against df. Only an automatic fit returns it, so that fit is kept, or fetched, while df is set by hand.
 * @param {(state: State, signal: AbortSignal) => Promise<Curves>} automatic
 */
export function criterionPanel(automatic) {
  const panel = new Panel("criterion");
  const latest = new Latest((error) => panel.fail(TITLE, error), panel.node);

  /** @param {Curves} curves @param {State} state */
  function draw({ fits, figures }, { df, select }) {
    const name = (CRITERIA.find(([key]) => key === select) ?? CRITERIA[0])[1];
    const best = fits.length > 1 ? "each group’s dashed line" : `the dashed line, df ${number(fits[0].df)}`;
    const criteria = fits.flatMap(({ criterion }) => criterion ?? []);
    const figure = figures?.criterion && (df ? marked(figures.criterion, criteria, Number(df)) : figures.criterion);
    panel.show(
      TITLE,
      figure,
      `${name} is lowest at ${best}. ${df ? "The solid line is your choice." : "Click to try another df."}`,
    );
  }

  /** @param {Curves} curves @param {State} state */
  function show(curves, state) {
    latest.queue(async (signal) => {
      if (!isSmoothing(state)) return panel.show(TITLE, undefined, "");
      draw(state.df ? await automatic(state, signal) : curves, state);
    });
  }
  return { node: panel.node, plot: panel.plot, show };
}
