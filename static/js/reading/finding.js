// The card for one thing that the reader did or could not settle.
import { div, el, footnote } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { unitOf } from "../lib/reading.js";

/**
 * @typedef {(text: string, options: () => ReadOptions, label?: string) => HTMLElement | ""} Action
 *   A button for another reading, if there can be one. `label` names it where its text is that of others too.
 * @typedef {{says: string, cards: (() => HTMLElement)[]}} Topic
 *   A phrase of the line, and the cards that it opens to. Each is built only when its page shows, since every one of
 *   20,000 columns may have one.
 */

/** @param {string} text */
export const literal = (text) => el("code", {}, text);

/** @param {(Node | string)[]} actions */
export const choices = (...actions) => (actions.some(Boolean) ? div("choices", ...actions) : "");

/** @param {boolean} open Whether it awaits a decision. @param {string} title @param {string} note @param {(Node | string)[]} parts */
export function finding(open, title, note, ...parts) {
  const heading = el("div", {}, el("h2", {}, title), footnote(note));
  return el("section", { className: open ? "card panel finding open" : "card panel finding" }, heading, ...parts);
}

/** @param {Dataset} dataset @param {number} line */
export const place = (dataset, line) => el("span", { className: "note" }, `${unitOf(dataset)} ${number(line)}`);

/** @param {number} count @param {number} listed */
export const rest = (count, listed) =>
  count > listed ? el("li", { className: "note" }, `and ${number(count - listed)} more`) : "";

/** None, if there is nothing to tell of.
 * @template Item
 * @param {Item[]} items @param {string} says @param {(item: Item) => HTMLElement} card @returns {Topic[]}
 */
export const topic = (items, says, card) =>
  items.length ? [{ says, cards: items.map((one) => () => card(one)) }] : [];
