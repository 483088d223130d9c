import { save } from "../export/save.js";
import { take, upToDate } from "../export/taking.js";
import { button, div, el } from "../lib/dom.js";
import { single } from "../lib/pressing.js";
import { errorMessage } from "./messages.js";
import { Plot } from "./plot.js";

/** What to do with a plot ends its caption. A report leaves that out. */
const INSTRUCTION = / (?=(?:Click|Drag) (?:to|the|anywhere) [^.]*\.$)/;

/** A card with a title, a plot and a caption. A page makes as many as its result needs. */
export class Panel {
  #title = el("h2");
  #downloads = /** @type {const} */ (["svg", "png"]).map((format) =>
    Object.assign(
      button(
        format.toUpperCase(),
        single(() => this.#download(format)),
      ),
      { title: `Download this figure as ${format.toUpperCase()}` },
    ),
  );
  #tools = div("tools", ...this.#downloads);
  #caption = el("p", { className: "note caption" });

  /** @param {string} id @param {{tall?: boolean, above?: Node[], below?: Node[]}} [options] */
  constructor(id, { tall = false, above = [], below = [] } = {}) {
    this.plot = new Plot(id);
    const head = div("panel-head", this.#title, this.#tools);
    const parts = [head, ...above, this.plot.node, ...below, this.#caption];
    this.node = el("section", { id, className: tall ? "card panel tall" : "card panel", hidden: true }, ...parts);
  }

  /** @param {"svg" | "png"} format */
  #download(format) {
    const trigger = this.#downloads[Number(format === "png")];
    take(trigger, "No download", async () => {
      await upToDate(trigger);
      if (!trigger.checkVisibility()) throw new Error("The new result has no such figure.");
      save(this.#title.textContent ?? "", format, await this.plot.image(format));
    });
  }

  /** Without a figure the panel is hidden. @param {string} title @param {Figure | undefined} figure @param {string} caption */
  show(title, figure, caption) {
    this.node.hidden = !figure;
    this.plot.node.hidden = this.#tools.hidden = false;
    this.#title.textContent = title;
    this.plot.node.ariaLabel = `Plot: ${title}`;
    const [words, instruction] = caption.split(INSTRUCTION);
    this.#caption.replaceChildren(
      words,
      instruction ? el("span", { className: "instruction" }, ` ${instruction}`) : "",
    );
    if (figure) this.plot.draw(figure);
  }

  /** @param {string} title @param {unknown} error */
  fail(title, error) {
    this.node.hidden = false;
    this.plot.node.hidden = this.#tools.hidden = true;
    this.#title.textContent = title;
    this.#caption.replaceChildren(errorMessage("Not available", error));
  }
}
