// What the page shows, as plain elements and text.
import { el, footnote } from "../lib/dom.js";
import { Plot } from "../ui/plot.js";

const LEFT_OUT =
  "[hidden], #story, #first-rows, .instruction, #formula-editor .note, .idle, .tools, .fields, .field, .slider, .questions, .pager, .bar, nav, button:not(.sort)";
const KEPT = "section, div, h2, h3, p, strong, em, small, dl, dt, dd, table, thead, tbody, tr, th, td";
const RETAGGED = new Map([
  [".fold", "section"],
  ["summary", "div"],
]);
const SHUT = "This card was closed, so its results are not in this report.";

/** @type {WeakMap<Node, () => Node[]>} */
const WHOLES = new WeakMap();

/** For a part of the page that shows only some of what it has. @param {Node} node @param {() => Node[]} whole In its place. */
export const printAs = (node, whole) => WHOLES.set(node, whole);

/** All is read at once, so that a change of the page cannot mix two fits. The pictures are then drawn by `develop`.
 * @param {HTMLElement} root
 */
export function printed(root) {
  /** @type {[HTMLImageElement, () => Promise<string>][]} */
  const pictures = [];

  /** @param {Plot} plot */
  function picture(plot) {
    const image = el("img", { alt: plot.node.ariaLabel ?? "" });
    pictures.push([image, plot.snapshot("svg")]);
    return image;
  }

  /** @param {Node} node @returns {(Node | string)[]} */
  function copies(node) {
    if (!(node instanceof HTMLElement)) return [node.textContent ?? ""];
    if (node.matches(LEFT_OUT)) return [];
    if (node instanceof HTMLInputElement) return [node.value];
    if (node instanceof HTMLSelectElement) return [node.selectedOptions[0]?.text ?? ""];
    const plot = Plot.at(node);
    if (plot) return [picture(plot)];
    // Such a card has not been worked out, or not for this fit.
    if (node.matches(".fold:not([open])")) return [el("section", {}, ...copies(node.children[0]), footnote(SHUT))];
    if (node.matches("#iterations:not([open])")) return copies(node.children[0]);
    const children = (WHOLES.get(node)?.() ?? [...node.childNodes]).flatMap(copies);
    const tag = [...RETAGGED].find(([kind]) => node.matches(kind))?.[1];
    if (!tag && !node.matches(KEPT)) return children;
    const copy = Object.assign(document.createElement(tag ?? node.localName), { className: node.className });
    for (const child of children) copy.append(child);
    return [copy];
  }

  async function develop() {
    // Plotly draws one picture at a time.
    for (const [image, draw] of pictures) image.src = await draw();
  }
  return { nodes: copies(root), develop };
}
