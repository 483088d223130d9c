import { isCensored } from "../family/follow-up.js";
import { el, find } from "../lib/dom.js";
import { number, rounded } from "../lib/format.js";
import { withPinned } from "../story/pin.js";
import { outcome } from "../story/words.js";
import { Gallery } from "../ui/gallery.js";
import { Handles } from "../ui/handles.js";
import { Panel } from "../ui/panel.js";
import { stats } from "../ui/table.js";
import { openWorkspace } from "../workspace.js";
import { along } from "./along.js";
import { classPlots, linksOf } from "./classes.js";
import { dateNote } from "./dates.js";
import { companion, extras } from "./extras.js";
import { modelNumbers, modelParts } from "./model.js";
import { penaltyOf } from "./penalty.js";
import { chosen } from "./predictors.js";
import { requestOf } from "./request.js";
import { defaults, sections } from "./settings.js";
import { sheetsOf, storyOf } from "./story.js";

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

/** @param {PenalisedFit} fit @param {Figure} figure */
function pathCaption({ classes }, { layout: { meta } }) {
  const sizes = classes ? "A line is a column’s largest coefficient among the classes less its smallest. " : "";
  const some =
    meta.paths_drawn < meta.paths ? ` The ${meta.paths_drawn} largest of ${number(meta.paths)} paths are drawn.` : "";
  return `${sizes}The penalty weakens from left to right. The upright line is the chosen model.${some} Drag the line, or click.`;
}

/** @param {PenalisedFit} fit */
function scoreCaption({ cv }) {
  if (!cv) return "Lower is better. BIC charges more for each degree of freedom than AIC does.";
  return `The mean over ${cv.folds} folds, ± one standard error. The minimum is at λ = ${number(cv.lambda_min)}, and the simplest model within one standard error of it at λ = ${number(cv.lambda_1se)}.`;
}

openWorkspace((dataset, store) => {
  /** @type {PenalisedFit} */
  let current;
  /** @type {PenalisedFit | undefined} */
  let beside;
  const numbers = el("div", { id: "numbers" });
  const paths = new Panel("paths", { tall: true, above: [numbers] });
  const [second, score, gallery] = [new Panel("companion"), new Panel("score"), new Gallery("extra")];
  const model = el("section", { id: "model", className: "card panel fitted" });
  /** @param {number | string} lambda */
  const choosing = (lambda) => ({ rule: "lambda", value: rounded(Math.max(Number(lambda), 0)) });
  const classes = new Gallery("class", ({ plot }) => plot.onPick((lambda) => store.set(choosing(lambda))));
  const handle = new Handles(paths.plot, {
    label: () => "λ",
    jumps: true,
    move: (_, lambda, done) => store[done ? "set" : "draft"](choosing(lambda)),
  });
  for (const { plot } of [paths, second, score]) plot.onPick((lambda) => store.set(choosing(lambda)));
  find("#primary").append(paths.node, second.node, score.node, classes.node);
  find("#secondary").append(gallery.node);
  find("#side").append(model);

  /** @param {PenalisedFit} fit @param {State} state */
  function showModel(fit, { y }) {
    numbers.replaceChildren(stats(modelNumbers(fit)));
    const links = linksOf(fit).map(({ coefficients }) => coefficients);
    model.replaceChildren(...modelParts(fit, y, beside), dateNote(dataset, store.state, links));
  }

  return /** @satisfies {Page<PenalisedFit>} */ ({
    sections: sections(dataset, store, () => current),
    defaults: (_, suggestion) => defaults(dataset, suggestion),
    request: (state) => requestOf(dataset, state),
    numbers: modelNumbers,
    story: (fit, state) => storyOf(dataset, fit, state),
    sheets: sheetsOf,
    inputs: (state) => chosen(dataset, state),
    predictors: (state) => chosen(dataset, state),
    selects: () => true,
    render(fit, state, pinned) {
      const unchanged = fit === current && pinned === beside;
      [current, beside] = [fit, pinned];
      showModel(fit, state);
      const { path, cv, information } = fit.figures ?? {};
      const drawn = fit.lambdas
        .filter((lambda) => lambda !== null)
        .filter((lambda) => lambda || path.layout.xaxis.type !== "log");
      // A λ beyond the path is held at its end, where it can still be grasped.
      handle.show([Math.min(Math.max(fit.chosen.lambda ?? Infinity, Math.min(...drawn)), Math.max(...drawn))]);
      if (unchanged) return;
      // The side has no room for a column for each class.
      if (fit.classes) score.node.after(model);
      else if (model.parentElement?.id !== "side") find("#side").prepend(model);
      const { title, figure, caption } = companion(fit);
      const [above, below, between] = aligned(
        path,
        cv ? withPinned(cv, pinned?.figures?.cv) : information,
        ...(figure ? [figure] : []),
      );
      paths.show(
        `${penaltyOf(state)[1]} path for ${isCensored(state) ? outcome(fit, state) : state.y}`,
        above,
        pathCaption(fit, path),
      );
      second.show(title, between, caption);
      classes.show(classPlots(fit, state.y));
      gallery.show(extras(fit));
      score.show(cv ? "Cross-validation" : "Information criteria", below, scoreCaption(fit));
    },
    follow: (state) => showModel(along(current, Number(state.value)), state),
  });
});
