// Marks on a plot's x axis that the pointer or the keyboard can move.
/** @import { Plot } from "./plot.js" */
import { div, el } from "../lib/dom.js";

/**
 * @typedef {number | string} Place
 * @typedef {object} Grip
 * @property {(index: number) => string} label
 * @property {(place: Place) => string} [text]
 * @property {(index: number) => [Place, Place]} [limits] It stays between these, on an axis that rises.
 * @property {(index: number, place: Place, done: boolean) => void} move
 * @property {(index: number) => void} [remove]
 * @property {boolean} [jumps] Whether it goes to where it is pressed, as it would on a click beside it.
 */

const STEPS = new Map([
  ["ArrowLeft", -0.01],
  ["ArrowDown", -0.01],
  ["ArrowRight", 0.01],
  ["ArrowUp", 0.01],
  ["PageDown", -0.1],
  ["PageUp", 0.1],
  ["Home", -1],
  ["End", 1],
]);

export class Handles {
  /** @type {Place[]} */
  places = [];
  /** The one that was last touched. */
  last = -1;
  #moving = false;
  #layer = div("handles");

  /** @param {Plot} plot @param {Grip} grip */
  constructor(plot, grip) {
    this.plot = plot;
    this.grip = grip;
    plot.node.append(this.#layer);
    plot.node.addEventListener("drawn", () => this.#lay());
  }

  /** A reply that comes in mid-gesture does not pull the handle back. @param {Place[]} places */
  show(places) {
    if (this.#moving) return;
    this.places = [...places];
    const { children } = this.#layer;
    while (children.length < places.length) this.#layer.append(this.#handle(children.length));
    while (children.length > places.length) {
      const focused = children[children.length - 1] === document.activeElement;
      children[children.length - 1].remove();
      if (focused) /** @type {HTMLElement | null} */ (this.#layer.lastElementChild)?.focus();
    }
    this.#lay();
  }

  #lay() {
    const scales = this.plot.scales();
    if (!scales) return;
    const { x, y } = scales;
    for (const [i, handle] of this.#layer.querySelectorAll("div").entries()) {
      const pixel = x.pixel(this.places[i]);
      handle.hidden = !(pixel > x.from - 1 && pixel < x.to + 1);
      Object.assign(handle.style, { left: `${pixel}px`, top: `${y.to}px`, height: `${y.from - y.to}px` });
      const share = Math.round((100 * (pixel - x.from)) / (x.to - x.from));
      Object.assign(handle, {
        ariaLabel: this.grip.label(i),
        ariaValueNow: String(share || 0),
        ariaValueText: (this.grip.text ?? String)(this.places[i]),
      });
    }
  }

  /** @param {number} index @param {number} pixel */
  #move(index, pixel) {
    const x = this.plot.scales()?.x;
    if (!x) return;
    // On a log axis a limit below 0 has no pixel.
    const [low, high] = this.grip.limits?.(index).map((limit) => x.pixel(limit) || -Infinity) ?? [-Infinity, Infinity];
    const [from, to] = [Math.max(low + 1, x.from), Math.min(high - 1, x.to)];
    if (from > to) return;
    this.#moving = true;
    this.places[index] = x.value(Math.min(Math.max(pixel, from), to));
    this.#lay();
    this.grip.move(index, this.places[index], false);
  }

  /** @param {number} index */
  #handle(index) {
    const handle = el("div", { className: "handle", role: "slider", tabIndex: 0 });
    const release = () => {
      if (!this.#moving) return;
      this.#moving = false;
      this.grip.move(index, this.places[index], true);
    };
    handle.onfocus = () => {
      this.last = index;
    };
    handle.onpointerdown = (event) => {
      handle.setPointerCapture(event.pointerId);
      if (this.grip.jumps) this.#move(index, this.plot.pointer(event).x);
    };
    handle.onpointermove = (event) => {
      if (handle.hasPointerCapture(event.pointerId)) this.#move(index, this.plot.pointer(event).x);
    };
    handle.onlostpointercapture = handle.onkeyup = handle.onblur = release;
    handle.ondblclick = () => this.grip.remove?.(index);
    handle.onkeydown = (event) => {
      const [step, x] = [STEPS.get(event.key), this.plot.scales()?.x];
      if (step && x) this.#move(index, x.pixel(this.places[index]) + step * (x.to - x.from));
      else if (["Delete", "Backspace"].includes(event.key)) this.grip.remove?.(index);
      else return;
      event.preventDefault();
    };
    return handle;
  }
}
