// The form that keeps the page's fit as a model.
import { keptCentiles } from "../answers/centile-list.js";
import { slug } from "../export/save.js";
import { horizonsOf } from "../family/follow-up.js";
import { get } from "../lib/api.js";
import { intervalsOf, methodIn } from "../lib/capabilities.js";
import { div, el, footnote } from "../lib/dom.js";
import { compute } from "../lib/jobs.js";
import { Latest } from "../lib/latest.js";
import { address } from "../lib/store.js";
import { doneMessage, errorMessage } from "../ui/messages.js";

const NEW = "A saved model predicts new rows without fitting again, and can be exported as code.";
const SLASH = "A name cannot hold a slash.";

/** @param {Saved} model */
const savedMessage = ({ id, name, version }) =>
  doneMessage(
    "Saved",
    `This fit is version ${version} of ${name}. `,
    el("a", { href: address("models", { model: id }) }, "Open the model"),
  );

/** Returns the function that gives the form for a fit. @param {Dataset} dataset */
export function saveForm(dataset) {
  /** @type {Call} */
  let call = { route: "" };
  /** @type {State} */
  let shown = {};
  let suggested = "";
  const input = el("input", {
    id: "model-name",
    className: "input",
    required: true,
    maxLength: 200,
    autocomplete: "off",
  });
  const submit = el("button", { className: "button primary" }, "Save");
  const hint = el("p", { id: "model-hint", className: "note", ariaLive: "polite" }, NEW);
  const outcome = el("div", { role: "status" });
  const label = el("label", { htmlFor: input.id }, "Model name");
  const form = el("form", { className: "saving" }, div("tools", label, input, submit), hint, outcome);
  input.setAttribute("aria-describedby", hint.id);
  // Saving reports whatever keeps the name from being looked up.
  const lookups = new Latest(() => hint.replaceChildren(NEW));

  function check() {
    const name = input.value.trim();
    const fault = /[/\\]/.test(name) ? SLASH : "";
    input.setCustomValidity(fault || (name ? "" : "Give the model a name."));
    lookups.run(async (signal) => {
      /** @type {ModelPage | undefined} */
      const found =
        name && !fault ? await get(`models?${new URLSearchParams({ name, limit: "1" })}`, signal) : undefined;
      const newest = found?.models[0];
      submit.textContent = newest ? "Save a new version" : "Save";
      hint.textContent = newest
        ? `${name} exists, and is at version ${newest.version}. Saving adds a version and keeps the earlier ones. Calls that name no version will get the new one.`
        : fault || NEW;
    });
  }

  input.oninput = check;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    outcome.replaceChildren(footnote("Saving…"));
    try {
      const horizons = horizonsOf(dataset, shown);
      const { model } = await compute(call.route, { ...call.body, horizons, save_as: input.value.trim() });
      outcome.replaceChildren(savedMessage(model));
    } catch (error) {
      outcome.replaceChildren(errorMessage("Not saved", error));
    }
    form.ariaBusy = null;
    check();
  };

  /** @param {Call} request @param {State} state */
  return ({ route, body }, state) => {
    const [{ y }, method] = [state, methodIn({ route })];
    // The model keeps the intervals that it is saved with, and should give those of the Predictions card.
    const next = {
      route,
      body: { ...body, intervals: intervalsOf(method, state), centiles: keptCentiles(method, state) },
    };
    if (JSON.stringify(next) !== JSON.stringify(call) && !form.ariaBusy) outcome.replaceChildren();
    [call, shown] = [next, state];
    const untouched = input.value === suggested;
    suggested = slug(`${dataset.name.replace(/\.\w+$/, "")} ${y}`);
    if (untouched) input.value = suggested;
    check();
    return form;
  };
}
