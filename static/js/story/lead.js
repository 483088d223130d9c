// A result's first words: what was fitted, what it shows and, a click away, what to be careful of.
import { button, div, el } from "../lib/dom.js";

export function lead() {
  const [model, finding, reason] = [el("small"), el("strong"), el("small")];
  const caveats = el("span", { id: "caveats", hidden: true });
  const toggle = button("Caveats", () => {
    caveats.hidden = !caveats.hidden;
    toggle.ariaExpanded = String(!caveats.hidden);
  });
  toggle.ariaExpanded = "false";
  toggle.setAttribute("aria-controls", caveats.id);

  /** @param {string} fitted @param {string} shows @param {string} careful @param {string | false | undefined} why */
  function show(fitted, shows, careful, why) {
    model.textContent = `${fitted} `;
    finding.textContent = shows;
    caveats.textContent = careful && ` ${careful}`;
    reason.textContent = why ? ` ${why}` : "";
    toggle.hidden = !careful;
  }
  return {
    node: div("opening", el("p", { className: "summary" }, model, finding, caveats, reason), " ", toggle),
    show,
  };
}
