// The step that a straight line's ratio is for. In the URL, `per` has those that were typed, by column, as JSON.

import { div, el } from "../lib/dom.js";
import { choice, entry } from "../ui/fields.js";

/** @param {State} state @returns {Record<string, number>} */
function typedSteps({ per }) {
  try {
    return { ...JSON.parse(per || "{}") };
  } catch {
    // A mangled address leaves the usual steps.
    return {};
  }
}

/** For a request. A step waits while its column is out of the model. @param {State} state @param {string[]} columns */
export function stepsOf(state, columns) {
  const own = Object.entries(typedSteps(state)).filter(([name]) => columns.includes(name));
  return own.length ? Object.fromEntries(own) : undefined;
}

/** @param {number} step */
export const stepText = (step) =>
  step < 1e-6 || step >= 1e12 ? String(step) : step.toLocaleString("en-US", { maximumSignificantDigits: 12 });

/** @param {Store} store @param {string} key Sets its fields apart from another table's. */
export function stepFields(store, key) {
  /** @type {Map<string, number>} */
  let steps = new Map();
  /** @param {State} state */
  const column = ({ per_of = "" }) => (steps.has(per_of) ? per_of : [...steps.keys()][0]);
  const refusal = el("p", { className: "note caution", role: "alert", hidden: true });
  /** An empty field asks for the usual step. @param {string} text @returns {State} */
  function changes(text) {
    const name = column(store.state);
    refusal.hidden = !text || Number(text) > 0;
    if (!refusal.hidden) {
      refusal.textContent = `A step must be above 0, so that in ${name} stays at ${stepText(Number(steps.get(name)))}.`;
      for (const control of controls) control.show(store.state);
      return {};
    }
    const others = Object.entries(typedSteps(store.state)).filter(([other]) => other !== name);
    const all = Number(text) > 0 ? [...others, [name, Number(text)]] : others;
    return { per: all.length ? JSON.stringify(Object.fromEntries(all)) : "" };
  }
  const controls = [
    choice(
      {
        key: `${key}-column`,
        label: "Change the step of",
        half: true,
        when: () => steps.size > 1,
        value: column,
        changes: (per_of) => ({ per_of }),
      },
      () => [...steps.keys()].map((name) => [name, name]),
    ),
    entry(
      {
        key: `${key}-step`,
        label: "Step",
        called: (state) => (steps.size ? `Step in ${column(state)}` : "Step"),
        half: true,
        value: (state) => String(steps.get(column(state)) ?? ""),
        changes,
      },
      { min: "0", step: "any" },
    ),
  ].map((field) => field(store.set));
  const node = div("fields ratio-steps", ...controls.map((one) => one.node), refusal);

  /** @param {[string, number][]} shown Each column's step. */
  function show(shown) {
    if (String(shown) !== String([...steps])) refusal.hidden = true;
    steps = new Map(shown);
    node.hidden = !steps.size;
    for (const control of controls) control.show(store.state);
  }
  return { node, show };
}
