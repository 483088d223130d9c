import { answersCard } from "../answers/card.js";
import { ratiosCard } from "../answers/ratios.js";
import { curvesOf } from "../curve/request.js";
import { el, find, footnote } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { declareCall } from "../story/drawer.js";
import { stratifyOffer } from "../survival/proportional.js";
import { coxNumbers, coxOf } from "../survival/words.js";
import { Gallery } from "../ui/gallery.js";
import { openWorkspace } from "../workspace.js";
import { classSheets, classStory } from "./classes/story.js";
import { classView, ofClasses } from "./classes/view.js";
import { coxView } from "./cox.js";
import { formulaEditor } from "./formula.js";
import { interactionNote } from "./interactions.js";
import { termPanels } from "./panels.js";
import { randomOffer } from "./random.js";
import { partsOf, requestOf, stepwiseOf } from "./request.js";
import { sections } from "./settings.js";
import { stepCards } from "./steps.js";
import { sheetsOf, storyOf } from "./story.js";
import { keyNumbers, summaryParts } from "./summary.js";
import { columnsOf, firstTerms, suggestedTerms, termsOf, withTerms } from "./terms.js";

openWorkspace((dataset, store) => {
  /** What the plots hold, which a new question leaves as it is. @type {(Curves | AdditiveClassFit | undefined)[]} */
  let shown = [];
  const summary = el("section", { id: "summary", className: "card panel" });
  const steps = el("div", { id: "steps", className: "panels" });
  const panels = new Gallery("term");
  const legend = footnote();
  const answers = answersCard(dataset, store, {
    request: (state) => requestOf(dataset, state),
    columns({ fits: [fit] }, state) {
      const kept = new Set(fit.terms?.flatMap(({ columns }) => columns));
      const { axes, categories } = partsOf(dataset, termsOf(state));
      return { x: fit.along, axes: axes.filter((n) => kept.has(n)), categories: categories.filter((n) => kept.has(n)) };
    },
    alone: true,
    ungrouped: "To compare groups, add a category as a term.",
  });
  const editor = formulaEditor(dataset, store);
  find("#story").after(editor.node);
  const classes = classView(dataset, store);
  const ratios = ratiosCard(dataset, store);
  const terms = [summary, ...classes.below, steps];
  const plots = [panels.node, legend];
  const cox = coxView(dataset, store, { plots, terms, answers: [answers.node] });
  find("#primary").append(classes.above, cox.above, ...plots, ratios.node, cox.below, ...terms, answers.node);
  /** @param {Curves | AdditiveClassFit} result */
  const coxIn = (result) => (ofClasses(result) ? undefined : coxOf(result.fits[0]));

  /** @param {Curves | AdditiveClassFit} result */
  const formulaOf = (result) => (ofClasses(result) ? result : result.fits[0]).formula;

  /** @param {AdditiveClassFit} fit @param {State} state @param {Reply | undefined} pinned */
  function drawClasses(fit, state, pinned) {
    summary.replaceChildren(...classes.summaryParts(fit, state), interactionNote(fit.terms, state));
    steps.replaceChildren();
    panels.show([]);
    legend.hidden = true;
    answers.lapse();
    declareCall("The answer", undefined);
    classes.show(fit, pinned);
  }

  /** @param {CurveFit} fit @param {State} state @param {CurveFit | undefined} pinned */
  function drawTerms(fit, state, pinned) {
    classes.show();
    summary.replaceChildren(...summaryParts(fit, state), interactionNote(fit.terms ?? [], state));
    steps.replaceChildren(...stepCards(fit));
    panels.show(termPanels(fit, state, pinned));
    legend.hidden = panels.node.hidden;
    legend.textContent = `Each panel is one term’s part of the fit, with a pointwise ${percent(fit.coverage)} band. Curves are centred on 0. ${coxOf(fit) ? "Ticks" : "Dots are partial residuals, of a sample if there are many rows, and ticks"} show where the data lie.`;
  }

  return /** @satisfies {Page<Curves | AdditiveClassFit>} */ ({
    sections: sections(dataset, store),
    defaults: (state, suggestion) =>
      suggestedTerms(dataset, state, suggestion) ?? withTerms(firstTerms(dataset, state)),
    request: (state) => requestOf(dataset, state),
    banded: true,
    formula: formulaOf,
    lapse: editor.lapse,
    remedy: (notice, result) => randomOffer(notice, store) ?? stratifyOffer(notice, coxIn(result), store),
    read: (/** @type {AdditiveFit | AdditiveClassFit} */ reply) => ("curves" in reply ? reply : curvesOf(reply)),
    numbers(result) {
      const timed = coxIn(result);
      return timed ? coxNumbers(timed) : keyNumbers(ofClasses(result) ? result : result.fits[0]);
    },
    story: (result, state) =>
      ofClasses(result) ? classStory(dataset, result, state) : storyOf(dataset, result, state),
    sheets: (result) => (ofClasses(result) ? classSheets(result) : sheetsOf(result)),
    inputs: (state) => termsOf(state).flatMap((term) => columnsOf(term).slice(term.kind === "random" ? 1 : 0)),
    predictors: (state) => termsOf(state).flatMap(columnsOf),
    selects: (state) => Boolean(stepwiseOf(state)),
    // A row with no level of a random term gets the population's prediction.
    optional: (state) => termsOf(state).flatMap(({ kind, column = "" }) => (kind === "random" ? [column] : [])),
    render(result, state, pinned) {
      if (result !== shown[0] || pinned !== shown[1]) {
        if (ofClasses(result)) drawClasses(result, state, pinned);
        else drawTerms(result.fits[0], state, pinned && !ofClasses(pinned) ? pinned.fits[0] : undefined);
      }
      shown = [result, pinned];
      ratios.show(ofClasses(result) ? undefined : result.fits[0]);
      classes.showRatios(ofClasses(result) ? result : undefined);
      editor.show(formulaOf(result));
      answers.node.hidden = ofClasses(result);
      cox.show(coxIn(result), state, pinned, () => ofClasses(result) || answers.show(result, state));
    },
  });
});
