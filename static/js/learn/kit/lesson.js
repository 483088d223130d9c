// Runs a lesson: one state in the URL, and exhibits that each redraw when their part of it changes.
import { button, div, el, find } from "../../lib/dom.js";
import { Latest } from "../../lib/latest.js";
import { Store } from "../../lib/store.js";
import { announceCompiling, errorMessage, warningMessages } from "../../ui/messages.js";
import { rememberZooms } from "../../ui/zoom.js";

const main = find("#workspace");
export const store = new Store(main.dataset.page ?? "");

/** An exhibit on the page: its controls, its progress, and its result or the reason that there is none. */
class Stage {
  #finding = el("p", { className: "finding", role: "status" });
  #note = el("p", { className: "note sampling" });
  #messages = div("messages");
  #progress = el("progress", { ariaLabel: "Fits done" });
  #latest = new Latest(reportError);
  #wanted = "";
  /** @type {Limits} */
  #limits = {};

  /** @param {Exhibit} exhibit */
  constructor(exhibit) {
    this.exhibit = exhibit;
    this.keys = [...exhibit.settings.flatMap(({ keys }) => keys), ...(exhibit.follows ?? [])];
    this.controls = exhibit.settings.map((setting) => setting.build(store));
    this.result = el("div", { className: "result", hidden: true }, ...exhibit.parts, this.#finding, this.#note);
    this.node = find(`#${exhibit.id} .stage`);
    const knobs = div("card knobs", ...this.controls.map(({ node }) => node), this.#progress);
    this.node.append(knobs, this.#messages, this.result);
  }

  /** @param {State} state @param {boolean} draft */
  show(state, draft) {
    this.#showControls(state, this.#limits);
    const wanted = JSON.stringify(this.keys.map((key) => state[key] || ""));
    if (wanted === this.#wanted || (draft && !this.exhibit.live)) return;
    this.#wanted = wanted;
    this.#busy(true);
    this.#latest[draft ? "queue" : "run"](async (signal) => {
      try {
        const view = await this.exhibit.prepare(state, this.#job(signal));
        signal.throwIfAborted();
        this.#draw(view);
      } catch (error) {
        if (signal.aborted) return;
        this.#fail(error);
      }
      if (wanted === this.#wanted) this.#busy(false);
    });
  }

  /** @param {State} state @param {Limits} limits */
  #showControls(state, limits) {
    this.#limits = limits;
    for (const control of this.controls) control.show(state, limits);
  }

  /** @param {AbortSignal} signal @returns {Work} */
  #job(signal) {
    this.#progress.removeAttribute("value");
    return {
      signal,
      progress: (value, max) => signal.aborted || Object.assign(this.#progress, { max, value }),
      preview: (view) => signal.aborted || this.#draw(view),
    };
  }

  /** @param {View} view */
  #draw({ finding, note = "", warnings = [], limits = {}, draw }) {
    this.#showControls(store.state, limits);
    this.result.hidden = false;
    this.#finding.textContent = finding;
    this.#note.textContent = note;
    this.#messages.replaceChildren(...warningMessages(warnings));
    draw();
  }

  /** @param {unknown} error */
  #fail(error) {
    const retry = () => {
      this.#wanted = "";
      this.show(store.state, false);
    };
    const message = errorMessage("No fit", error);
    message.append(" ", button("Try again", retry, ""));
    this.#showControls(store.state, {});
    this.result.hidden = true;
    this.#messages.replaceChildren(message);
  }

  /** @param {boolean} busy */
  #busy(busy) {
    this.node.ariaBusy = String(busy);
    main.ariaBusy = String(main.querySelector(".stage[aria-busy=true]") !== null);
  }
}

/** @param {Exhibit[]} exhibits */
export function openLesson(...exhibits) {
  announceCompiling();
  rememberZooms(store, ({ data }) => data || "");
  const stages = exhibits.map((exhibit) => new Stage(exhibit));
  store.onChange = (state, draft) => {
    for (const stage of stages) stage.show(state, draft);
  };
  store.onChange(store.state, false);
}
