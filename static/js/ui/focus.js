// A refit may remove, hide or disable the control that asked for it. The keyboard's place then passes to its card.
import { afterPaint } from "../lib/dom.js";

/** What the keyboard last reached, and then the parts of the page that held it. @type {HTMLElement[]} */
let trail = [];

addEventListener("focusin", ({ target }) => {
  trail = [];
  if (!(target instanceof HTMLElement) || !target.matches(":focus-visible")) return;
  for (let /** @type {HTMLElement | null} */ node = target; node; node = node.parentElement) trail.push(node);
});
addEventListener("pointerdown", () => {
  trail = [];
});

function restore() {
  const [last, ...holders] = trail;
  if (!last || (last.checkVisibility() && !last.matches(":disabled"))) return;
  const holder = holders.find(
    (node) => node.matches("section, details, .messages, #content, main") && node.checkVisibility(),
  );
  if (!holder) return;
  if (!holder.hasAttribute("tabindex")) holder.tabIndex = -1;
  holder.focus({ preventScroll: true });
}

new MutationObserver(() => afterPaint(restore)).observe(document.body, {
  subtree: true,
  attributeFilter: ["aria-busy"],
});
