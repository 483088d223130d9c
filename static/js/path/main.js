/** @import { Figure, PathFit } from "../types.js" */
import { post } from "../lib/api.js";
import { el, find } from "../lib/dom.js";
import { number, rounded } from "../lib/format.js";
import { Panel } from "../ui/panel.js";
import { openWorkspace } from "../workspace.js";
import { modelNumbers, modelParts } from "./model.js";
import { requestOf } from "./request.js";
import { defaults, PENALTIES, sections } from "./settings.js";

/** Gives the score the path's margins and range, so that a λ is at the same place in both.
 * @param {Figure} path @param {Figure} score @returns {Figure[]}
 */
function aligned(path, score) {
  // A phone has no width to spare for a margin that holds nothing.
  if (matchMedia("(max-width: 760px)").matches) return [path, score];
  const lambdas = score.data[0].x;
  const range =
    lambdas.length > 1
      ? { autorange: false, range: [Math.log10(lambdas[0]) + 0.05, Math.log10(lambdas.at(-1)) - 0.02] }
      : {};
  const margin = { ...path.layout.margin, l: 76 };
  return [path, score].map(({ data, layout }) => ({
    data,
    layout: { ...layout, margin, xaxis: { ...layout.xaxis, ...range }, yaxis: { ...layout.yaxis, automargin: false } },
  }));
}

/** @param {Figure} figure */
function pathCaption({ layout: { meta } }) {
  const some =
    meta.paths_drawn < meta.paths ? ` The ${meta.paths_drawn} largest of ${number(meta.paths)} paths are drawn.` : "";
  return `The penalty weakens from left to right. The solid upright line is the chosen model: click anywhere to move it.${some}`;
}

/** @param {PathFit} fit */
function scoreCaption({ cv }) {
  if (!cv) return "Lower is better. BIC charges more for each degree of freedom than AIC does.";
  return `The mean over ${cv.folds} folds, ± one standard error. The minimum is at λ = ${number(cv.lambda_min)}, and the simplest model within one standard error of it at λ = ${number(cv.lambda_1se)}.`;
}

openWorkspace((dataset, store) => {
  /** @type {PathFit | undefined} */
  let current;
  const numbers = el("div", { id: "numbers" });
  const paths = new Panel("paths", { tall: true, above: [numbers] });
  const score = new Panel("score");
  const model = el("section", { id: "model", className: "card panel fitted" });
  for (const { plot } of [paths, score]) plot.onPick((lambda) => store.set({ rule: "lambda", value: rounded(lambda) }));
  find("#primary").append(paths.node, score.node);
  find("#side").append(model);

  return {
    sections: sections(dataset, () => current),
    defaults: (_, suggestion) => defaults(dataset, suggestion),
    fit: (state, signal) => post("fits/path", { ...requestOf(dataset, state), figures: true }, signal),
    render(/** @type {PathFit} */ fit, state) {
      current = fit;
      const { path, cv, information } = fit.figures ?? {};
      const [above, below] = aligned(path, cv ?? information);
      const [, penalty] = PENALTIES.find(([key]) => key === state.penalty) ?? PENALTIES[0];
      paths.show(`${penalty} path for ${state.y}`, above, pathCaption(path));
      score.show(cv ? "Cross-validation" : "Information criteria", below, scoreCaption(fit));
      numbers.replaceChildren(modelNumbers(fit));
      model.replaceChildren(...modelParts(fit, state.y));
    },
  };
});
