/** @import { Curves } from "../types.js" */
import { answersCard } from "../answers/card.js";
import { el, find } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { remembered } from "../lib/remembered.js";
import { Gallery } from "../ui/gallery.js";
import { openWorkspace } from "../workspace.js";
import { termPanels } from "./panels.js";
import { fitModel, partsOf, requestOf } from "./request.js";
import { sections } from "./settings.js";
import { stepCards } from "./steps.js";
import { summaryParts } from "./summary.js";
import { firstTerms, termsOf, withTerms } from "./terms.js";

openWorkspace((dataset, store) => {
  /** @type {Curves | undefined} */
  let shown;
  const recall = remembered();
  const summary = el("section", { id: "summary", className: "card panel" });
  const steps = el("div", { id: "steps", className: "panels" });
  const panels = new Gallery("term");
  const legend = el("p", { className: "note" });
  const answers = answersCard(dataset, store, {
    fit: (state, more, signal) => fitModel({ ...requestOf(dataset, state), ...more }, signal),
    columns({ fits: [fit] }, state) {
      const kept = new Set(fit.terms?.flatMap(({ columns }) => columns));
      const { axes, categories } = partsOf(dataset, termsOf(state));
      return { x: fit.along, axes: axes.filter((n) => kept.has(n)), categories: categories.filter((n) => kept.has(n)) };
    },
    ungrouped: "To compare groups, add a category as a term.",
  });
  find("#primary").append(summary, steps, panels.node, legend, answers.node);

  return {
    sections: sections(dataset, store),
    defaults: (state) => withTerms(firstTerms(dataset, state)),
    fit(state, signal) {
      const body = requestOf(dataset, state);
      return recall(body, () => fitModel(body, signal));
    },
    render(/** @type {Curves} */ curves, state) {
      const [fit] = curves.fits;
      if (curves !== shown) {
        summary.replaceChildren(...summaryParts(fit, state));
        steps.replaceChildren(...stepCards(fit));
        panels.show(termPanels(fit));
        legend.hidden = panels.node.hidden;
        legend.textContent = `Each panel is one term’s part of the fit, with a pointwise ${percent(fit.coverage)} band. Curves are centred on 0. Dots are partial residuals, of a sample if there are many rows, and ticks show where the data lie.`;
      }
      shown = curves;
      answers.show(curves, state);
    },
  };
});
