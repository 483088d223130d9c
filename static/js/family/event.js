// Which value of a status marks the event. The wrong one turns every ratio upside down, so a doubt is put to the user.

import { columnOf } from "../lib/columns.js";
import { button, div, el, footnote } from "../lib/dom.js";
import { suggestionFor } from "../lib/suggestion.js";
import { isCensored, statusValues } from "./follow-up.js";

/** @typedef {{values: string[], likeliest?: string, sure: boolean}} Guess */

/** @param {State} state */
export const lacksEvent = (state) => isCensored(state) && Boolean(state.status) && !state.event;

/** @param {Dataset} dataset @param {State} state @returns {Promise<Guess>} */
export async function guessEvent(dataset, { status, family }) {
  const found = await suggestionFor(dataset.id, { y: status, family }).catch(() => undefined);
  const own = found?.request.status === status ? found : undefined;
  const values = own?.events?.map(String) ?? statusValues(columnOf(dataset, status));
  return { values, likeliest: own && String(own.request.event), sure: Boolean(own && !own.events) };
}

/** @param {Guess} guess @param {Store} store */
export function eventQuestion({ values, likeliest }, store) {
  const { y, status } = store.state;
  /** @param {string} event */
  function answer(event) {
    store.set({ event });
    document.getElementById("field-event")?.focus({ preventScroll: true });
  }
  const buttons = values.map((value) =>
    button(`${status} = ${value}`, () => answer(value), value === likeliest ? "forward" : ""),
  );
  return el(
    "section",
    { id: "which-event", className: "card panel", role: "status" },
    el("h2", {}, `Which value of ${status} marks the event?`),
    el("p", {}, `Rows with any other value are censored: they had no event by their ${y}.`),
    div("tools", ...buttons),
    footnote(
      likeliest === undefined ? "" : `Batten’s guess is ${likeliest}. `,
      "The wrong value would turn the result upside down, so check it against the study’s coding.",
    ),
  );
}
