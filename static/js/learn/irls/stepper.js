import { button, div, el } from "../../lib/dom.js";

/** Buttons that walk through the steps. How many there are is known only once they have been run. */
export class Stepper {
  keys = ["step"];
  #step = 1;
  #count = 1;
  #place = el("span", { className: "value" });
  /** @type {HTMLButtonElement[]} */
  #buttons = [];

  /** @param {Store} store */
  build(store) {
    /** @param {number} by */
    const move = (by) => () => {
      const step = this.#step + by;
      if (step >= 1 && step <= this.#count) store.set({ step: String(step) });
    };
    this.#buttons = [button("Step back", move(-1), ""), button("Next step", move(1), "forward")];
    const node = div("stepper", this.#buttons[0], this.#place, this.#buttons[1]);
    return { node, show() {} };
  }

  /** @param {number} step @param {number} count */
  reached(step, count) {
    [this.#step, this.#count] = [step, count];
    this.#place.textContent = `${step} of ${count}`;
    // A button that is truly disabled would drop the keyboard's focus.
    this.#buttons[0].ariaDisabled = String(step === 1);
    this.#buttons[1].ariaDisabled = String(step === count);
  }
}
