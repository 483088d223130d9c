/** @import { Dataset, Ranking, State } from "../types.js" */
import { post } from "../lib/api.js";
import { isGrouping } from "../lib/columns.js";
import { button, el, find } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { address } from "../lib/store.js";
import { chosen } from "../path/predictors.js";
import { dataSection, defaults } from "../path/settings.js";
import { numeric, responseRequest, weightsSection } from "../response.js";
import { choice, columnChoice, entry } from "../ui/fields.js";
import { Panel } from "../ui/panel.js";
import { openWorkspace } from "../workspace.js";
import { picked, suitable } from "./models.js";
import { rankingParts, verdict } from "./results.js";

/** @param {Dataset} dataset @returns {import("../ui/fields.js").Field} */
const modelList = (dataset) => (set) => {
  const list = el("div", { id: "models", role: "group", ariaLabel: "Models" });
  list.onchange = () => {
    const ticked = [...list.querySelectorAll("input")].filter(({ checked }) => checked);
    set({ models: ticked.map(({ value }) => value).join(",") || "none" });
  };
  return {
    node: el("div", { className: "field" }, list),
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

/** @param {Dataset} dataset */
const foldsSection = (dataset) => ({
  title: "Folds",
  fields: [
    choice({ key: "cv", label: "Hold out" }, [
      ["", "Random rows"],
      ["group", "Whole groups of a column"],
      ["column", "Each value of a column"],
    ]),
    columnChoice({ key: "fold", label: "Column", when: ({ cv }) => Boolean(cv) }, dataset.columns.filter(isGrouping)),
    entry({ key: "folds", label: "Folds", when: ({ cv }) => cv !== "column" }, { min: "2", placeholder: "10" }),
  ],
});

/** @param {Dataset} dataset @param {State} state */
function requestOf(dataset, state) {
  const [response, models] = [responseRequest(dataset, state), picked(dataset, state)];
  if (!chosen(dataset, state).length) throw new Error("Choose at least one predictor.");
  if (!models.length) throw new Error("Choose at least one model.");
  if (state.cv && !state.fold) throw new Error("Choose the column that makes the folds.");
  const folds = state.cv === "column" ? undefined : numeric(state.folds);
  const cv = { folds, ...(state.cv ? { [state.cv]: state.fold } : {}) };
  return { ...response, cv, fits: models.map(({ name, method, request }) => ({ name, method, request })) };
}

openWorkspace((dataset, store) => {
  const sentence = el("p", { id: "verdict" });
  const all = button("Try them all", () => store.set({ models: "all" }), "primary");
  const plot = new Panel("ranking", { above: [el("div", { className: "row" }, sentence, all)] });
  const details = el("section", { id: "scores", className: "card panel" });
  find("#primary").append(plot.node, details);

  return {
    sections: [
      dataSection(dataset, {}),
      { title: "Models", fields: [modelList(dataset)] },
      foldsSection(dataset),
      weightsSection(dataset),
    ],
    defaults: (_, suggestion) => ({ x: defaults(dataset, suggestion).x }),
    fit: (state, signal) => post("compare", { ...requestOf(dataset, state), figures: true }, signal),
    render(/** @type {Ranking} */ result, state) {
      const { data, y, family, event, weights, offset } = state;
      const models = new Map(picked(dataset, state).map((model) => [model.name, model]));
      /** @param {string} name */
      const addressOf = (name) =>
        address(models.get(name)?.page ?? "", { data, y, family, event, weights, offset, ...models.get(name)?.state });
      all.hidden = models.size === suitable(dataset, state).length;
      sentence.textContent = verdict(result, y);
      const caption = `On the same ${number(result.rows.used)} rows and ${result.folds} folds, each model tuned afresh inside every fold. The bars are ± one standard error of the difference from the best.`;
      plot.show(`Which model predicts ${y} best?`, result.figures?.ranking, caption);
      details.replaceChildren(...rankingParts(result, addressOf));
    },
  };
});
