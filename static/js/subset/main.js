import { familyOf } from "../lib/capabilities.js";
import { el, find } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { dateNote } from "../path/dates.js";
import { chosen } from "../path/predictors.js";
import { more } from "../ui/more.js";
import { Panel } from "../ui/panel.js";
import { openWorkspace } from "../workspace.js";
import { requestOf } from "./request.js";
import { defaults, sections } from "./settings.js";
import { sheetsOf, storyOf } from "./story.js";
import { modelNumbers, modelParts, stepParts } from "./tables.js";

/** Gives the figures one margin, wide enough for the terms' names, so that a size is at the same place in each.
 * @param {Figure} subsets @param {Figure[]} scores @returns {Figure[]}
 */
function aligned(subsets, ...scores) {
  // A phone has no width to spare for a margin that holds nothing.
  if (matchMedia("(max-width: 760px)").matches) return [subsets, ...scores];
  /** @type {string[]} */
  const names = subsets.layout.yaxis.ticktext;
  const left = Math.max(76, 16 + 7.2 * Math.min(24, Math.max(...names.map(({ length }) => length))));
  return [subsets, ...scores].map(({ data, layout }) => ({
    data,
    layout: { ...layout, margin: { ...layout.margin, l: left }, yaxis: { ...layout.yaxis, automargin: false } },
  }));
}

/** @param {Figure} figure */
function subsetsCaption({ layout: { meta } }) {
  const some = meta.terms_drawn < meta.terms ? ` Of ${number(meta.terms)} terms, ${meta.terms_drawn} are drawn.` : "";
  return `Each column of squares is one subset. The upright line is the chosen model.${some} Click anywhere to move it.`;
}

/** The score that goes with the rule. @param {SubsetFit} fit @param {Record<string, Figure>} figures
 * @returns {[title: string, figure: Figure, caption: string]} */
function scoreOf({ cv, chosen }, figures) {
  if (chosen.by === "cp") return ["Mallows’s Cp", figures.cp, "Lower is better. It is near df if nothing is missing."];
  if (cv && !["aic", "bic"].includes(chosen.by)) return validationOf(cv, figures.cv);
  const exact = chosen.bic === null ? " An exact fit has neither, and beats every other." : "";
  const caption = `Lower is better. BIC charges more for each degree of freedom than AIC does.${exact}`;
  return ["Information criteria", figures.information, caption];
}

/** @param {SubsetValidation} cv @param {Figure} figure @returns {[string, Figure, string]} */
const validationOf = (cv, figure) => [
  "Cross-validation",
  figure,
  `The mean over ${cv.folds} folds, each with a search of its own, ± one standard error. The minimum is at size ${cv.size_min}, and the smallest size within one standard error of it is ${cv.size_1se}.`,
];

openWorkspace((dataset, store) => {
  /** @type {SubsetFit | undefined} */
  let current;
  const subsets = new Panel("subsets", { above: [el("div", { id: "numbers" })] });
  const [score, validation, deviance] = ["score", "validation", "deviance"].map((id) => new Panel(id));
  const [model, steps] = ["model", "steps"].map((id) => el("section", { id, className: "card panel fitted" }));
  for (const { plot } of [subsets, score, validation, deviance]) {
    plot.onPick((x) => {
      const size = Math.min(Math.max(Math.round(x), 0), (current?.sizes.length ?? 1) - 1);
      store.set({ rule: "size", size: String(size), cv: current?.cv ? store.state.cv || "random" : "" });
    });
  }
  find("#primary").append(subsets.node, score.node, validation.node, steps);
  find("#secondary").append(more("The fit at each size", "How closely each subset fits these rows.", deviance.node));
  find("#side").append(model);

  return /** @satisfies {Page<SubsetFit>} */ ({
    sections: sections(dataset, () => current),
    defaults: (_, suggestion) => defaults(dataset, suggestion),
    request: (state) => requestOf(dataset, state),
    numbers: modelNumbers,
    story: storyOf,
    sheets: sheetsOf,
    inputs: (state) => chosen(dataset, state),
    predictors: (state) => chosen(dataset, state),
    selects: () => true,
    render(fit, state, pinned) {
      current = fit;
      const figures = fit.figures ?? {};
      const [title, figure, caption] = scoreOf(fit, figures);
      const [members, scores, deviances, folds] = aligned(
        figures.subsets,
        figure,
        figures.deviance,
        figures.cv ?? figure,
      );
      // Each term needs a line of its own.
      const graph = subsets.plot.node.querySelector("div");
      if (graph) graph.style.height = `${Math.max(180, 72 + 18 * members.layout.meta.terms_drawn)}px`;
      const best = fit.proved ? "The best subset of each size" : "The best subset found at each size";
      subsets.show(`${best}, for ${state.y}`, members, subsetsCaption(members));
      score.show(title, scores, caption);
      if (fit.cv && figure !== figures.cv) validation.show(...validationOf(fit.cv, folds));
      else validation.node.hidden = true;
      const lack = familyOf(fit).least_squares ? "Residual sum of squares" : "Deviance";
      deviance.show(lack, deviances, "It never rises as terms are added, so it cannot choose the size.");
      model.replaceChildren(...modelParts(fit, state.y, pinned), dateNote(dataset, state, [fit.chosen.coefficients]));
      steps.hidden = !fit.steps?.length;
      steps.replaceChildren(...stepParts(fit));
    },
  });
});
