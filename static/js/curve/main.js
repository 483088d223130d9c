import { answersCard } from "../answers/card.js";
import { columnOf } from "../lib/columns.js";
import { afterPaint, div, el, find } from "../lib/dom.js";
import { percent, rounded } from "../lib/format.js";
import { linesField, withLines } from "../noise/lines.js";
import { withPinned } from "../story/pin.js";
import { onScale } from "../story/words.js";
import { survivalFolds } from "../survival/folds.js";
import { referenceField } from "../survival/reference.js";
import { coxOf } from "../survival/words.js";
import { more } from "../ui/more.js";
import { Panel } from "../ui/panel.js";
import { stats } from "../ui/table.js";
import { openWorkspace } from "../workspace.js";
import { automaticFits, startsSlowly } from "./automatic.js";
import { basisPanel } from "./basis.js";
import { needs } from "./censored.js";
import { criterionPanel } from "./criterion.js";
import { crowdTest } from "./crowd.js";
import { knotHandles } from "./knots.js";
import { motion } from "./motion.js";
import { curvesOf, isSmoothing } from "./request.js";
import { boxSelection } from "./selection.js";
import { defaults, logFields, sections } from "./settings.js";
import { dfSlider } from "./slider.js";
import { sheetsOf, storyOf } from "./story.js";
import { captionOf, groupTable, iterationDetails, keyNumbers, titleOf } from "./summary.js";

const UNITS = new Map([
  ["date", "day"],
  ["datetime", "second"],
  ["time", "second"],
]);

/** Groups that were hidden in the legend stay so through a refit. @param {Figure} figure @param {State} state @returns {Figure} */
const legendKept = ({ data, layout }, { x, y, by, where }) => ({
  data,
  layout: { ...layout, legend: { ...layout.legend, uirevision: JSON.stringify([x, y, by, where]) } },
});

openWorkspace((dataset, store) => {
  const numbers = el("div", { id: "numbers" });
  const groups = el("div", { id: "groups" });
  const iterations = el("details", { id: "iterations" });
  const slider = dfSlider(store);
  const fit = new Panel("fit", { tall: true, above: [numbers], below: [slider.node, groups, iterations] });
  const [knots, selection] = [knotHandles(dataset, store, fit.plot), boxSelection(dataset, store, fit.plot)];
  /** As the server drew it. @type {Figure | undefined} */
  let drawn;
  const toggles = [...logFields(dataset), linesField(() => drawn)].map((field) => field(store.set));
  /** The first, if there are groups. @type {CoxFit | undefined} */
  let cox;
  const reference = referenceField(dataset, store, () => cox);
  const automatic = automaticFits(dataset);
  const derivative = new Panel("derivative");
  const survival = new Panel("groups-survival", { tall: true });
  const criterion = criterionPanel(automatic.fit);
  const basis = basisPanel(dataset);
  /** What the plots hold, which a new question leaves as it is. @type {unknown[]} */
  let shown = [];
  let latest = store.state;
  /** @param {State} state */
  const plainRequest = (state) => automatic.request({ ...state, derivative: "" });
  const answers = answersCard(dataset, store, {
    request: plainRequest,
    columns: (_, { x, by }) => ({ x, axes: [], categories: by ? [by] : [] }),
    ungrouped: "To compare groups, choose a Group among the settings.",
  });
  const folds = survivalFolds(dataset, store, plainRequest);
  const drag = motion(fit.plot, plainRequest, showNumbers);
  criterion.plot.onPick((df) => store.set({ df: slider.clamped(Number(rounded(df, 3))) }));
  fit.plot.node.after(div("tools", ...toggles.map(({ node }) => node), selection.toggle, knots.node), selection.bar);
  numbers.after(div("reference", reference.node));
  find("#primary").append(fit.node, derivative.node, survival.node);
  find("#secondary").before(folds.node, answers.node);
  find("#secondary").append(
    more("How the curve is made", "Its basis functions, and any choice of smoothness.", criterion.node, basis.node),
  );

  /** @param {Curves} curves @param {State} state */
  function showNumbers(curves, state) {
    numbers.replaceChildren(stats(keyNumbers(curves, state)));
    groups.hidden = !state.by;
    groups.replaceChildren(state.by ? groupTable(curves, state.by) : "");
    slider.node.hidden = !isSmoothing(state);
    slider.show(curves, state);
  }

  /** @param {Curves} curves @param {State} state */
  function showDerivative({ fits: [{ coverage }], figures }, state) {
    const along = columnOf(dataset, state.x);
    const unit = UNITS.get(along?.shown_as ?? along?.type ?? "") ?? `unit of ${state.x}`;
    const title = `${state.derivative === "2" ? "Second" : "First"} derivative${onScale("of", state)}`;
    derivative.show(title, figures?.derivative, `Per ${unit}, with a pointwise ${percent(coverage)} band.`);
  }

  return /** @satisfies {Page<Curves>} */ ({
    sections: sections(dataset, store),
    defaults: (state, suggestion) => defaults(dataset, state, suggestion),
    prepare: automatic.prepare,
    request: automatic.request,
    needs,
    banded: true,
    crowded: crowdTest(dataset),
    read: curvesOf,
    numbers: keyNumbers,
    story: (curves, state) => storyOf(dataset, curves, state),
    sheets: sheetsOf,
    inputs: ({ x = "" }) => [x],
    render(curves, state, pinned) {
      [latest, drawn] = [state, curves.figures?.curve];
      cox = coxOf(curves.fits[0]);
      for (const { show } of [...toggles, reference]) show(state);
      folds.show(state.by ? undefined : cox, state);
      const wanted = [curves, pinned, state.lines];
      if (wanted.every((one, i) => one === shown[i])) return answers.show(curves, state);
      shown = wanted;
      if (isSmoothing(state) && !state.df) automatic.keep(curves, state);
      const figure = drawn && legendKept(withPinned(withLines(drawn, state), pinned?.figures?.curve), state);
      fit.show(titleOf(curves, state), figure, captionOf(curves, state));
      showDerivative(curves, state);
      const steps = state.by ? curves.figures?.["kaplan-meier"] : undefined;
      survival.show(
        `Time to the event, by ${state.by}`,
        steps,
        "Kaplan-Meier curves, which allow for no other column.",
      );
      iterations.replaceChildren(...iterationDetails(curves, state));
      iterations.hidden = !iterations.firstChild;
      showNumbers(curves, state);
      drag.reset(curves, state);
      for (const part of [knots, selection]) part.show(curves, state);
      // The curve is painted before the other plots and their requests compete with it.
      answers.lapse();
      afterPaint(() => {
        if (shown[0] !== curves) return;
        answers.show(curves, latest);
        for (const part of [criterion, basis]) part.show(curves, state);
        if (startsSlowly(curves, state)) drag.anticipate(state);
      });
    },
    follow(state) {
      if (shown.length) answers.lapse();
      shown = [];
      drag.follow(state);
    },
    sketch: drag.fetchNext,
  });
});
