/** @import { Curves, Figure, State } from "../types.js" */
import { answersCard } from "../answers/card.js";
import { columnOf } from "../lib/columns.js";
import { el, find } from "../lib/dom.js";
import { percent, rounded } from "../lib/format.js";
import { remembered } from "../lib/remembered.js";
import { Panel } from "../ui/panel.js";
import { openWorkspace } from "../workspace.js";
import { basisPanel } from "./basis.js";
import { criterionPanel } from "./criterion.js";
import { fitCurves, isSmoothing, requestOf } from "./request.js";
import { defaults, sections } from "./settings.js";
import { dfSlider } from "./slider.js";
import { captionOf, groupTable, iterationDetails, keyNumbers, titleOf } from "./summary.js";

const UNITS = new Map([
  ["date", "day"],
  ["datetime", "second"],
]);

/** The figure's curves and bands, moved to those of a newer fit. @param {Figure} figure @param {Curves} curves */
function moved({ data }, { fits }) {
  return data.flatMap((trace) => {
    const curve = fits[Number(trace.legendgroup)]?.curve;
    if (!curve) return [];
    const { x, mean, lower, upper } = curve;
    if (trace.meta.role === "band")
      return [{ ...trace, x: [...x, ...x.toReversed()], y: [...upper, ...lower.toReversed()] }];
    return trace.meta.role === "curve" ? [{ ...trace, x, y: mean }] : [];
  });
}

/** @param {Figure | undefined} figure @param {State} state Zoom survives a refit of the same columns. */
const zoomKept = (figure, { x, y, by, family, offset }) =>
  figure && { ...figure, layout: { ...figure.layout, uirevision: JSON.stringify([x, y, by, family, offset]) } };

openWorkspace((dataset, store) => {
  const numbers = el("div", { id: "numbers" });
  const groups = el("div", { id: "groups" });
  const iterations = el("details", { id: "iterations" });
  const slider = dfSlider(store);
  const fit = new Panel("fit", { tall: true, above: [numbers], below: [slider.node, groups, iterations] });
  const derivative = new Panel("derivative");
  const criterion = criterionPanel(dataset);
  const basis = basisPanel(dataset);
  /** @type {Curves | undefined} What the plots hold, which a new question leaves as it is. */
  let shown;
  const recall = remembered();
  const answers = answersCard(dataset, store, {
    fit: (state, more, signal) => fitCurves(dataset, { ...state, derivative: "" }, true, signal, more),
    columns: (_, { x, by }) => ({ x, axes: [], categories: by ? [by] : [] }),
    ungrouped: "To compare groups, choose a Group among the settings.",
  });
  criterion.plot.onPick((df) => store.set({ df: slider.clamped(Number(rounded(df, 3))) }));
  find("#primary").append(fit.node, derivative.node);
  find("#secondary").before(answers.node);
  find("#secondary").append(criterion.node, basis.node);

  /** @param {Curves} curves @param {State} state */
  function showNumbers(curves, state) {
    numbers.replaceChildren(keyNumbers(curves, state));
    groups.hidden = !state.by;
    groups.replaceChildren(state.by ? groupTable(curves, state.by) : "");
    slider.node.hidden = !isSmoothing(state);
    slider.show(curves, state);
    criterion.show(curves, state);
  }

  return {
    sections: sections(dataset, store),
    defaults: (state, suggestion) => defaults(dataset, state, suggestion),
    fit: (state, signal) => recall(requestOf(dataset, state), () => fitCurves(dataset, state, true, signal)),
    render(/** @type {Curves} */ curves, state) {
      answers.show(curves, state);
      if (curves === shown) return;
      shown = curves;
      const [{ family, coverage }] = curves.fits;
      fit.show(titleOf(curves, state), zoomKept(curves.figures?.curve, state), captionOf(curves, state));
      const scale = { binomial: " of the log odds", poisson: " of the log mean" }[family] ?? "";
      const unit = UNITS.get(columnOf(dataset, state.x)?.type ?? "") ?? `unit of ${state.x}`;
      derivative.show(
        `${state.derivative === "2" ? "Second" : "First"} derivative${scale}`,
        curves.figures?.derivative,
        `Per ${unit}, with a pointwise ${percent(coverage)} band.`,
      );
      iterations.replaceChildren(...iterationDetails(curves, state));
      iterations.hidden = !iterations.firstChild;
      showNumbers(curves, state);
      basis.show(curves, state);
    },
    async sketch(state, signal) {
      shown = undefined;
      answers.lapse();
      const curves = await fitCurves(dataset, { ...state, derivative: "" }, false, signal);
      if (fit.plot.figure) fit.plot.overlay(moved(fit.plot.figure, curves));
      showNumbers(curves, state);
    },
  };
});
