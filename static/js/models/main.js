// The saved models. In the URL, `model` is a version's id, or a name for its newest version, `new` the typed rows,
// and `horizons` the times of their risks.
import { get, modelRoute, postFile, remove } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { Latest } from "../lib/latest.js";
import { Store } from "../lib/store.js";
import { CODE, drawer } from "../story/drawer.js";
import { confirmed } from "../ui/confirm.js";
import { fileButton } from "../ui/file.js";
import { doneMessage, errorMessage, warningMessages } from "../ui/messages.js";
import { workingPill } from "../ui/pill.js";
import { inputParts, originParts } from "./about.js";
import { exportParts } from "./exports.js";
import { modelList } from "./list.js";
import { trial } from "./trial.js";
import { versionChoice, versionsOf } from "./versions.js";
import { kindOf } from "./words.js";

const store = new Store("models");
const [main, messages] = [find("#content"), find("#messages")];
const versionField = versionChoice(store);
const list = modelList(open, () => load(false));
const latest = new Latest((error) => {
  present(undefined);
  messages.replaceChildren(errorMessage("Cannot open this model", error, () => load()));
});
/** @type {{model: ModelDescription, versions: ModelEntry[], predict: () => void} | undefined} */
let shown;

/** @param {string} model */
function open(model) {
  store.set({ model, new: "", horizons: "" });
  find("#title").scrollIntoView({ block: "nearest" });
}

/** @param {ModelDescription | undefined} model @param {ModelEntry[]} [versions] */
function present(model, versions = []) {
  main.ariaBusy = "false";
  find("#version").hidden = !model;
  document.title = `${model ? `${model.name} · ` : ""}Models · Batten`;
  list.mark(model?.name);
  if (!model) {
    shown = undefined;
    return;
  }
  const { parts, show } = trial(model, store);
  shown = { model, versions, predict: show };
  find("#title").textContent = model.name;
  find("#kind").textContent = `${kindOf(model)}${model.by ? `, one for each ${model.by}` : ""}`;
  versionField.show(versions, model.id);
  find("#warnings").replaceChildren(...warningMessages(model.warnings));
  find("#predictions").replaceChildren(...parts);
  find("#inputs").replaceChildren(...inputParts(model));
  find("#origin").replaceChildren(...originParts(model));
  find("#exports").replaceChildren(...exportParts(model));
  show();
}

/** @param {boolean} [afresh] False if only the list has moved. */
function load(afresh = true) {
  main.ariaBusy = "true";
  latest.run(async (signal) => {
    const entries = await list.load(signal);
    find("#none").hidden = entries.length > 0;
    find("#library").hidden = !entries.length;
    if (shown && !afresh) {
      main.ariaBusy = "false";
      return list.mark(shown.model.name);
    }
    const key = store.state.model || entries[0]?.id;
    if (!key) return present(undefined);
    /** @type {ModelDescription} */
    const model = await get(modelRoute(key), signal);
    present(model, await versionsOf(model.name, signal));
    store.replace({ model: model.id });
  });
}

/** @param {File} file */
async function adopt(file) {
  try {
    /** @type {ModelDescription} */
    const { id, name, version } = await postFile("models", file, "application/json");
    open(id);
    messages.replaceChildren(doneMessage("Imported", `${file.name} is version ${version} of ${name}.`));
  } catch (error) {
    messages.replaceChildren(errorMessage(`Cannot import ${file.name}`, error));
  }
}

async function discard() {
  if (!shown) return;
  const { model, versions } = shown;
  const label = `Version ${model.version} of ${model.name}`;
  if (!(await confirmed(label))) return;
  try {
    await remove(modelRoute(model.id));
  } catch (error) {
    return messages.replaceChildren(errorMessage("Not deleted", error));
  }
  // Back should not lead to a version that is gone.
  store.replace({ model: versions.find(({ id }) => id !== model.id)?.id, new: "" });
  load();
  messages.replaceChildren(doneMessage("Deleted", `${label} is gone.`));
  find("h1").focus();
}

workingPill();
find("#import").append(...fileButton("Import a model", "model-file", adopt, ".json,application/json"));
find("#delete").before(versionField.node);
find("#delete").onclick = discard;
find("#calling h3").after(...drawer(CODE, [], 0).nodes);
store.onChange = ({ model }) => {
  messages.replaceChildren();
  if (shown && model === shown.model.id && main.ariaBusy === "false") shown.predict();
  else load();
};
load();
// Back may restore the page as it was before a model was saved.
addEventListener("pageshow", (event) => event.persisted && load());
