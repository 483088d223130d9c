// The form that keeps the page's fit as a model.

import { keptCentiles } from "../answers/centile-list.js";
import { slug } from "../export/save.js";
import { refuse, upToDate } from "../export/taking.js";
import { horizonsOf } from "../family/follow-up.js";
import { get } from "../lib/api.js";
import { intervalsOf, methodIn } from "../lib/capabilities.js";
import { div, el, footnote } from "../lib/dom.js";
import { compute } from "../lib/jobs.js";
import { Latest } from "../lib/latest.js";
import { address } from "../lib/store.js";
import { doneMessage, errorMessage } from "../ui/messages.js";

const NEW = "A saved model predicts new rows without fitting again, and can be exported as code.";
/** Enter that is pressed twice or held comes again within this. */
const REPEAT_MS = 500;
const SLASH = "A name cannot hold a slash.";

/** @param {Saved} model */
const savedMessage = ({ id, name, version }) =>
  doneMessage(
    "Saved",
    `This fit is version ${version} of ${name}. `,
    el("a", { href: address("models", { model: id }) }, "Open the model"),
  );

/** What the model keeps should give the numbers of the Predictions card.
 * @param {Dataset} dataset @param {Call} request @param {State} state @returns {Call}
 */
function keeping(dataset, { route, body }, state) {
  const method = methodIn({ route });
  const kept = { intervals: intervalsOf(method, state), centiles: keptCentiles(method, state) };
  return { route, body: { ...body, ...kept, horizons: horizonsOf(dataset, state) } };
}

/** Returns the function that gives the form. @param {Dataset} dataset @param {() => [Call, State]} fit The one on show. */
export function saveForm(dataset, fit) {
  /** The fit that the form was last shown for. */
  let about = "";
  /** When this name was last submitted. */
  let submitted = -Infinity;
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

  input.oninput = () => {
    submitted = -Infinity;
    check();
  };
  // A save may end between the two clicks of a double click, however slow the system allows that to be.
  submit.onclick = (event) => {
    if (event.detail > 1) event.preventDefault();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const repeated = event.timeStamp - submitted < REPEAT_MS;
    submitted = event.timeStamp;
    if (form.ariaBusy || repeated) return;
    form.ariaBusy = "true";
    outcome.replaceChildren(footnote("Saving…"));
    try {
      await upToDate(form);
      const { route, body } = keeping(dataset, ...fit());
      const { model } = await compute(route, { ...body, save_as: input.value.trim() });
      outcome.replaceChildren(savedMessage(model));
    } catch (error) {
      const reason = errorMessage("Not saved", error);
      outcome.replaceChildren(reason);
      if (!form.checkVisibility()) refuse(form, reason);
    }
    form.ariaBusy = null;
    check();
  };

  return () => {
    const [call, state] = fit();
    const next = JSON.stringify([call, state.horizons, keptCentiles(methodIn(call), state)]);
    if (next !== about && !form.ariaBusy) outcome.replaceChildren();
    about = next;
    const untouched = input.value === suggested;
    suggested = slug(`${dataset.name.replace(/\.\w+$/, "")} ${state.y}`);
    if (untouched) input.value = suggested;
    check();
    return form;
  };
}
