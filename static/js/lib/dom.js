/**
 * Builds an element. Strings among the children become text nodes, so a user's text is never read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} [properties] @param {(Node | string)[]} children
 */
export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (node);
}

/** @param {string} className @param {(Node | string)[]} children */
export const div = (className, ...children) => el("div", { className }, ...children);

/** @param {(Node | string)[]} words */
export const footnote = (...words) => el("p", { className: "note" }, ...words);

/** @param {string} selector */
export function find(selector) {
  const node = document.querySelector(selector);
  if (!(node instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return node;
}

/** @param {string} text @param {(event: MouseEvent) => void} onclick @param {string} [kind] */
export const button = (text, onclick, kind = "quiet") =>
  el("button", { type: "button", className: `button ${kind}`, onclick }, text);

/** @param {() => void} work */
export const afterPaint = (work) => requestAnimationFrame(() => setTimeout(work));
