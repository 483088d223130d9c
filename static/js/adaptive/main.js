import { familyOf } from "../lib/capabilities.js";
import { el, find, footnote } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { chosen } from "../path/predictors.js";
import { withPinned } from "../story/pin.js";
import { linearPredictor } from "../story/words.js";
import { Gallery } from "../ui/gallery.js";
import { Panel } from "../ui/panel.js";
import { openWorkspace } from "../workspace.js";
import { modelParts } from "./model.js";
import { METHODS, methodOf, offered, requestOf } from "./request.js";
import { defaults, sections } from "./settings.js";
import { sheetsOf, storyOf } from "./story.js";

/** @param {AdaptiveFit} fit @param {State} state @returns {KeyNumbers} */
function modelNumbers({ chosen, sizes, cv, deviance_explained, family, rows }, state) {
  const place = sizes.findIndex(({ size }) => size === chosen.size);
  const heldOut = familyOf({ family }).least_squares ? "Held-out squared error" : "Held-out deviance";
  return [
    [METHODS[methodOf(state)].unit, number(chosen.size)],
    cv ? [heldOut, number(cv.mean[place])] : ["GCV", number("gcv" in sizes[place] ? sizes[place].gcv : null)],
    ["Deviance explained", deviance_explained === null ? "–" : `${Math.max(100 * deviance_explained, 0).toFixed(1)}%`],
    ["Rows used", number(rows.used)],
  ];
}

/** @param {AdaptiveFit} fit */
function scoreCaption({ cv }) {
  const lead = cv
    ? `The mean over ${cv.folds} folds, ± one standard error. The minimum is at ${number(cv.size_min)}, and the smallest size within one standard error of it is ${number(cv.size_1se)}.`
    : "The error of each pruned model, with a charge for its terms and knots. Lower is better.";
  return `${lead} The solid upright line is the chosen model. Click anywhere to move it.`;
}

/** @param {AdaptiveFit} fit @param {State} state */
function treeCaption({ figures, event, levels }, { y }) {
  const { leaves, leaves_drawn } = figures?.tree?.layout.meta ?? {};
  const own = event == null ? "its prediction" : `the probability that ${y} is ${event},`;
  const value = levels ? "its most likely class, the probability of that," : own;
  const some =
    leaves_drawn < leaves ? ` Of its ${number(leaves)} leaves only the strongest splits are drawn; ⋮ marks more.` : "";
  return `A row that meets a condition goes left. Each leaf gives ${value} and its rows.${some}`;
}

/** @param {AdaptiveFit} fit @param {State} state */
function dependenceCaption(fit, { y }) {
  const { length } = fit.partial_dependence;
  if (!length) return "The chosen model is a constant: it uses no predictor.";
  const used = fit.importance.filter(({ share }) => share).length;
  const some = length < used ? ` The ${length} most important of ${counted(used, "predictor")} are drawn.` : "";
  const drawn = fit.levels ? `probability of each class of ${y}` : (linearPredictor(fit, y) ?? "prediction");
  return `The ${drawn}, averaged over the rows, as one predictor moves. Ticks mark its deciles.${some}`;
}

/** @param {AdaptiveFit} fit @param {Record<string, Figure>} figures @param {AdaptiveFit | undefined} pinned */
const dependencePanels = ({ partial_dependence }, figures, pinned) =>
  partial_dependence.map(({ column }) => {
    const name = `partial-dependence:${column}`;
    const figure = withPinned(figures[name], pinned?.figures?.[name]);
    const { levels, levels_drawn } = figure.layout.meta ?? {};
    return { title: column, figure, caption: levels_drawn < levels ? `The first ${levels_drawn} levels.` : "" };
  });

/** @param {Panel} panel @param {Record<string, number>} sizes Read by the style sheet. */
function resize({ node }, sizes) {
  for (const [name, size] of Object.entries(sizes)) node.style.setProperty(`--${name}`, String(size));
}

openWorkspace((dataset, store) => {
  /** @type {AdaptiveFit | undefined} */
  let current;
  const [title, note] = [el("h2"), footnote()];
  const [tree, score, importance] = ["tree", "score", "importance"].map((id) => new Panel(id));
  const curves = new Gallery("dependence");
  const model = el("section", { id: "model", className: "card panel fitted" });
  score.plot.onPick((x) => {
    const [nearest] = [...(current?.sizes ?? [])].sort((a, b) => Math.abs(a.size - x) - Math.abs(b.size - x));
    if (nearest) store.set({ rule: "size", size: String(nearest.size) });
  });
  importance.node.classList.add("fitted");
  find("#primary").append(
    el("section", { className: "card panel" }, title, el("div", { id: "numbers" })),
    tree.node,
    el("section", { id: "dependence", className: "card panel" }, el("h2", {}, "Partial dependence"), curves.node, note),
    score.node,
  );
  find("#side").append(importance.node);

  return /** @satisfies {Page<AdaptiveFit>} */ ({
    sections: sections(dataset, () => current),
    defaults: (_, suggestion) => defaults(dataset, suggestion),
    request: (state) => requestOf(dataset, state),
    numbers: modelNumbers,
    story: storyOf,
    sheets: sheetsOf,
    inputs: (state) => chosen(dataset, state, offered),
    predictors: (state) => chosen(dataset, state, offered),
    selects: () => true,
    render(fit, state, pinned) {
      current = fit;
      const [{ name }, figures] = [METHODS[methodOf(state)], fit.figures ?? {}];
      title.textContent = `${name} for ${state.y}`;
      if (figures.tree)
        resize(tree, { leaves: figures.tree.layout.meta.leaves_drawn, depth: figures.tree.layout.meta.depth });
      tree.show("The tree", figures.tree, treeCaption(fit, state));
      for (const node of [curves.node, model]) node.classList.toggle("of-classes", Boolean(fit.levels));
      curves.show(dependencePanels(fit, figures, pinned));
      note.textContent = dependenceCaption(fit, state);
      score.show(fit.cv ? "Cross-validation" : "Pruning", figures.cv ?? figures.gcv, scoreCaption(fit));
      const { columns, columns_drawn } = figures.importance.layout.meta;
      resize(importance, { bars: columns_drawn });
      const some = columns_drawn < columns ? `The first ${columns_drawn} of ${number(columns)} predictors.` : "";
      importance.show("Importance", fit.partial_dependence.length ? figures.importance : undefined, some);
      model.replaceChildren(...modelParts(fit, dataset));
      model.hidden = !model.firstChild;
      // Terms and classes need the width; other leaves are read beside their tree.
      (fit.terms || fit.levels ? score : importance).node.after(model);
    },
  });
});
