import { el } from "../../lib/dom.js";
import { table } from "../../ui/table.js";

export { numeric } from "../../ui/table.js";

/** A card with a title, a table and a caption. */
export class Sheet {
  /** @param {string} id */
  constructor(id, wide = true) {
    this.node = el("section", { id, className: wide ? "card panel wide" : "card panel" });
  }

  /** @param {string} title @param {(import("../../ui/table.js").Heading | string)[]} headings
   * @param {(Node | string | null)[][]} rows @param {string} caption
   */
  show(title, headings, rows, caption) {
    const parts = [el("h2", {}, title), table(title, headings, rows), el("p", { className: "note caption" }, caption)];
    this.node.replaceChildren(...parts);
  }
}
