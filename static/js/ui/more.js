import { div, el } from "../lib/dom.js";

/** Cards that few need, a click away. They are filled while it is shut, so a report holds them.
 * @param {string} title @param {string} hint What it holds. @param {HTMLElement[]} cards
 */
export function more(title, hint, ...cards) {
  const summary = el("summary", {}, el("h2", {}, title), " ", el("span", { className: "note" }, hint));
  return el("details", { className: "card more" }, summary, div("panels", ...cards));
}
