import { el } from "../lib/dom.js";
import { Panel } from "./panel.js";

/** A grid of as many panels as there are figures. Panels are reused, since a plot is costly to set up. */
export class Gallery {
  /** @type {Panel[]} */
  #panels = [];

  /** @param {string} name Its panels are `name-1`, `name-2` and so on.
   * @param {(panel: Panel) => void} [made] Is told of each new one.
   */
  constructor(name, made) {
    this.name = name;
    this.made = made;
    this.node = el("div", { id: `${name}-panels`, className: "gallery" });
  }

  /** @param {{title: string, figure: Figure, caption: string}[]} entries */
  show(entries) {
    while (this.#panels.length < entries.length) {
      const panel = new Panel(`${this.name}-${this.#panels.length + 1}`);
      this.#panels.push(panel);
      this.node.append(panel.node);
      this.made?.(panel);
    }
    this.node.hidden = !entries.length;
    // Every panel takes its place before any is drawn, so that each is drawn once, at its final width.
    for (const [i, { node }] of this.#panels.entries()) node.hidden = i >= entries.length;
    for (const [i, { title, figure, caption }] of entries.entries()) this.#panels[i].show(title, figure, caption);
  }
}
