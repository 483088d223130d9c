/** @import { Figure, PathFit } from "../types.js" */
import { post } from "../lib/api.js";
import { el, find } from "../lib/dom.js";
import { number, rounded } from "../lib/format.js";
import { Gallery } from "../ui/gallery.js";
import { Panel } from "../ui/panel.js";
import { openWorkspace } from "../workspace.js";
import { companion, extras } from "./extras.js";
import { modelNumbers, modelParts } from "./model.js";
import { isLars, penaltyOf } from "./penalty.js";
import { requestOf } from "./request.js";
import { defaults, sections } from "./settings.js";

/** Gives figures the path's margins and range, so that a λ is at the same place in all.
 * @param {Figure} path @param {Figure} score @param {Figure[]} others @returns {Figure[]}
 */
function aligned(path, score, ...others) {
  // A phone has no width to spare for a margin that holds nothing.
  if (matchMedia("(max-width: 760px)").matches) return [path, score, ...others];
  const lambdas = score.data[0].x;
  const ends =
    path.layout.xaxis.type === "log"
      ? [Math.log10(lambdas[0]) + 0.05, Math.log10(lambdas.at(-1)) - 0.02]
      : [1.01 * lambdas[0], -0.005 * lambdas[0]];
  const range = lambdas.length > 1 ? { autorange: false, range: ends } : {};
  const margin = { ...path.layout.margin, l: 76 };
  return [path, score, ...others].map(({ data, layout }) => ({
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
  const [beside, score, gallery] = [new Panel("companion"), new Panel("score"), new Gallery("extra")];
  const model = el("section", { id: "model", className: "card panel fitted" });
  for (const { plot } of [paths, beside, score]) {
    plot.onPick((lambda) => store.set({ rule: "lambda", value: rounded(Math.max(lambda, 0)) }));
  }
  find("#primary").append(paths.node, beside.node, score.node);
  find("#secondary").append(gallery.node);
  find("#side").append(model);

  return {
    sections: sections(dataset, store, () => current),
    defaults: (_, suggestion) => defaults(dataset, suggestion),
    fit: (state, signal) =>
      post(isLars(state) ? "fits/lars" : "fits/path", { ...requestOf(dataset, state), figures: true }, signal),
    render(/** @type {PathFit} */ fit, state) {
      current = fit;
      const { path, cv, information } = fit.figures ?? {};
      const { title, figure, caption } = companion(fit);
      const [above, below, between] = aligned(path, cv ?? information, ...(figure ? [figure] : []));
      paths.show(`${penaltyOf(state)[1]} path for ${state.y}`, above, pathCaption(path));
      beside.show(title, between, caption);
      gallery.show(extras(fit));
      score.show(cv ? "Cross-validation" : "Information criteria", below, scoreCaption(fit));
      numbers.replaceChildren(modelNumbers(fit));
      model.replaceChildren(...modelParts(fit, state.y));
    },
  };
});
