import { isCensored } from "../family/follow-up.js";
import { foldFields, foldsOf } from "../folds.js";
import { capabilities } from "../lib/capabilities.js";
import { button, div, el, find } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { address } from "../lib/store.js";
import { carried } from "../lib/tabs.js";
import { chosen, listRequest } from "../path/predictors.js";
import { dataSection, defaults } from "../path/settings.js";
import { weightsSection } from "../response.js";
import { outcome } from "../story/words.js";
import { choice } from "../ui/fields.js";
import { Panel } from "../ui/panel.js";
import { openWorkspace } from "../workspace.js";
import { classCards } from "./classes.js";
import { entered, picked, rivalOf, rivals, suitable } from "./models.js";
import { ranked, rankingParts } from "./results.js";
import { keyNumbers, sheetsOf, storyOf } from "./story.js";

/** @param {Dataset} dataset @returns {Field} */
const modelList = (dataset) => (set) => {
  const list = el("div", { id: "models", role: "group", ariaLabel: "Models" });
  list.onchange = () => {
    const ticked = [...list.querySelectorAll("input")].filter(({ checked }) => checked);
    set({ models: ticked.map(({ value }) => value).join(",") || "none" });
  };
  return {
    node: div("field", list),
    show(state) {
      const [models, keys] = [suitable(dataset, state), picked(dataset, state).map(({ key }) => key)];
      if (list.textContent !== models.map(({ name }) => name).join("")) {
        const box = (/** @type {string} */ value) => el("input", { type: "checkbox", value });
        list.replaceChildren(...models.map(({ key, name }) => el("label", { className: "check" }, box(key), name)));
      }
      for (const box of list.querySelectorAll("input")) box.checked = keys.includes(box.value);
    },
  };
};

const secondFamily = choice(
  {
    key: "also",
    label: "Second family",
    help: "Adds each model again in that family, and ranks all by log-likelihood.",
    value: (state) => rivalOf(state) ?? "",
  },
  (state) => /** @type {Options} */ ([["", "None"], ...rivals(state).map(([name, { title }]) => [name, title])]),
);

/** The scores of classes, for the best model or for one that is picked from a list. */
function scoresOfOne() {
  const list = el("select", { ariaLabel: "Model to score" });
  const cards = classCards("Held-out scores", list);
  find("#content").append(cards.node);
  return (/** @type {Ranking} */ result) => {
    const fits = ranked(result).filter(({ score }) => score.classes);
    cards.node.hidden = !fits.length;
    list.replaceChildren(...fits.map(({ name }) => el("option", {}, name)));
    list.onchange = () => cards.show(result, fits[list.selectedIndex]);
    if (fits.length) cards.show(result, fits[0]);
  };
}

/** @param {Dataset} dataset @param {State} state */
function requestOf(dataset, state) {
  const [{ x, ...response }, models] = [listRequest(dataset, state), entered(dataset, state)];
  if (!models.length) throw new Error("Choose at least one model.");
  const fits = models.map(({ name, method, request }) => ({ name, method, request }));
  return { route: "compare", body: { ...response, cv: foldsOf(state), fits } };
}

openWorkspace((dataset, store) => {
  const all = button("Try them all", () => store.set({ models: "all" }), "primary");
  const plot = new Panel("ranking", { below: [div("tools", all)] });
  const details = el("section", { id: "scores", className: "card panel" });
  find("#primary").append(plot.node, details);
  const showScores = scoresOfOne();

  return /** @satisfies {Page<Ranking>} */ ({
    sections: [
      dataSection(dataset, {}, Object.keys(capabilities.methods)),
      { title: "Models", fields: [modelList(dataset)] },
      {
        title: "Held-out rows",
        fields: foldFields(dataset, () => "path"),
        unfolded: (state) => Boolean(state.cv || state.folds),
      },
      {
        title: "Families",
        fields: [secondFamily],
        when: (state) => rivals(state).length > 0,
        unfolded: (state) => Boolean(rivalOf(state)),
      },
      weightsSection(dataset, () => "path"),
    ],
    defaults: (_, suggestion) => ({ x: defaults(dataset, suggestion).x }),
    request: (state) => requestOf(dataset, state),
    predictors: (state) => chosen(dataset, state),
    numbers: keyNumbers,
    story(result, state) {
      const tried = picked(dataset, state).map(({ key }) => key);
      const untried = suitable(dataset, state).filter(({ key }) => !tried.includes(key));
      return storyOf(result, state, chosen(dataset, state), untried);
    },
    sheets: sheetsOf,
    render(result, state) {
      const models = new Map(entered(dataset, state).map((model) => [model.name, model]));
      // A model tuned on other folds than in the ranking would be another model.
      const groups = state.cv === "group" ? { cv: state.cv, fold: state.fold } : {};
      /** @param {string} name */
      const addressOf = (name) =>
        address(models.get(name)?.page ?? "", { ...carried(state), ...groups, ...models.get(name)?.state });
      all.hidden = picked(dataset, state).length === suitable(dataset, state).length;
      const caption = `On the same ${number(result.rows.used)} rows and ${result.folds} folds, each model tuned afresh inside every fold. The bars are ± one standard error of the difference from the best.`;
      // Each name needs a line, and two families may bring twenty.
      find("#ranking .plot").style.minHeight = `${20 * result.fits.length + 80}px`;
      plot.show(
        `Which model predicts ${isCensored(state) ? outcome(result, state) : state.y} best?`,
        result.figures?.ranking,
        caption,
      );
      details.replaceChildren(...rankingParts(result, addressOf));
      showScores(result);
    },
  });
});
