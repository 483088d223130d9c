import { answersCard } from "../answers/card.js";
import { curvesOf } from "../curve/request.js";
import { el, find, footnote } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { Gallery } from "../ui/gallery.js";
import { openWorkspace } from "../workspace.js";
import { termPanels } from "./panels.js";
import { randomOffer } from "./random.js";
import { partsOf, requestOf } from "./request.js";
import { sections } from "./settings.js";
import { stepCards } from "./steps.js";
import { sheetsOf, storyOf } from "./story.js";
import { keyNumbers, summaryParts } from "./summary.js";
import { columnsOf, firstTerms, termsOf, withTerms } from "./terms.js";

openWorkspace((dataset, store) => {
  /** What the plots hold, which a new question leaves as it is. @type {(Curves | undefined)[]} */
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
  find("#primary").append(summary, steps, panels.node, legend, answers.node);

  return /** @satisfies {Page<Curves>} */ ({
    sections: sections(dataset, store),
    defaults: (state) => withTerms(firstTerms(dataset, state)),
    request: (state) => requestOf(dataset, state),
    banded: true,
    remedy: (notice) => randomOffer(notice, store),
    read: curvesOf,
    numbers: ({ fits: [fit] }) => keyNumbers(fit),
    story: storyOf,
    sheets: sheetsOf,
    inputs: (state) => termsOf(state).flatMap((term) => columnsOf(term).slice(term.kind === "random" ? 1 : 0)),
    selects: (state) => Boolean(state.stepwise),
    // A row with no level of a random term gets the population's prediction.
    optional: (state) => termsOf(state).flatMap(({ kind, column = "" }) => (kind === "random" ? [column] : [])),
    render(curves, state, pinned) {
      const [fit] = curves.fits;
      if (curves !== shown[0] || pinned !== shown[1]) {
        summary.replaceChildren(...summaryParts(fit, state));
        steps.replaceChildren(...stepCards(fit));
        panels.show(termPanels(fit, pinned?.fits[0]));
        legend.hidden = panels.node.hidden;
        legend.textContent = `Each panel is one term’s part of the fit, with a pointwise ${percent(fit.coverage)} band. Curves are centred on 0. Dots are partial residuals, of a sample if there are many rows, and ticks show where the data lie.`;
      }
      shown = [curves, pinned];
      answers.show(curves, state);
    },
  });
});
