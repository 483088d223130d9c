import { el } from "../../lib/dom.js";
import { table } from "../../ui/table.js";

/** A card with a title, a table and a caption. */
export class Sheet {
  /** @param {string} id */
  constructor(id) {
    this.node = el("section", { id, className: "card panel wide" });
  }

  /** @param {string} title @param {import("../../ui/table.js").Heading[]} headings
   * @param {(Node | string | null)[][]} rows @param {string} caption
   */
  show(title, headings, rows, caption) {
    const parts = [el("h2", {}, title), table(title, headings, rows), el("p", { className: "note caption" }, caption)];
    this.node.replaceChildren(...parts);
  }
}

/** Headings of columns of numbers. @param {string[]} titles */
export const numeric = (...titles) => titles.map((title) => ({ title, numeric: true }));
