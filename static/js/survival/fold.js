// A card that opens on a click. In the URL, `open` lists those that are open.

import { Cache } from "../lib/cache.js";
import { div, el } from "../lib/dom.js";
import { compute } from "../lib/jobs.js";
import { Latest } from "../lib/latest.js";
import { declareCall } from "../story/drawer.js";
import { errorMessage } from "../ui/messages.js";

/** @param {State} state */
const openIn = ({ open = "" }) => open.split(",").filter(Boolean);

export class Fold {
  body = div("stack");
  #hint = el("span", { className: "note" });
  #error = div("messages");
  #draw = () => {};
  /** @type {Cache<CoxFit>} */
  #replies = new Cache(6);
  #latest = new Latest((error) => this.#settle(errorMessage("Not available", error, () => this.#draw())));

  /** @param {string} key @param {string} title @param {Store} store @param {Node[]} [controls] They outlast a failure. */
  constructor(key, title, store, controls = []) {
    this.key = key;
    this.title = title;
    const summary = el("summary", {}, el("h2", {}, title), " ", this.#hint);
    const parts = [summary, ...controls, this.#error, this.body];
    this.node = el("details", { id: `fold-${key}`, className: "card fold", hidden: true }, ...parts);
    this.node.ontoggle = () => {
      const others = openIn(store.state).filter((one) => one !== key);
      if (this.node.open === openIn(store.state).includes(key)) return;
      store.replace({ open: [...others, ...(this.node.open ? [key] : [])].join(",") });
      this.#refresh();
    };
  }

  /** @param {Node} [failure] */
  #settle(failure) {
    this.#error.replaceChildren(failure ?? "");
    this.#error.hidden = !failure;
    this.body.hidden = Boolean(failure);
    this.node.ariaBusy = "false";
  }

  #refresh() {
    declareCall(this.title, undefined);
    this.#latest.run(async () => {});
    this.#settle();
    if (this.node.open && !this.node.hidden) this.#draw();
  }

  /** @param {State} state @param {string} hint What it holds, to read while it is shut.
   * @param {() => void} [draw] Is put off until it is open.
   */
  show(state, hint, draw = () => {}, alarming = false) {
    Object.assign(this.node, { hidden: false, open: openIn(state).includes(this.key) });
    Object.assign(this.#hint, { textContent: hint, className: alarming ? "note caution" : "note" });
    this.#draw = draw;
    this.#refresh();
  }

  hide() {
    this.node.hidden = true;
    this.#refresh();
  }

  /** Fills it from a request of its own. @param {() => Call} request @param {(fit: CoxFit) => void} draw */
  ask(request, draw) {
    this.node.ariaBusy = "true";
    this.#latest.run(async (signal) => {
      const call = request();
      declareCall(this.title, call);
      const fit = await this.#replies.get(
        call,
        () => compute(call.route, { ...call.body, figures: true }, signal),
        signal,
      );
      signal.throwIfAborted();
      this.#settle();
      draw(fit);
    });
  }
}
