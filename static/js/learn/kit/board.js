// Points on a plot that the pointer and the arrow keys can move.
import { div, el } from "../../lib/dom.js";
import { Panel } from "../../ui/panel.js";
import { axis, figure } from "./figures.js";

// Fixed margins let a handle be placed without measuring the plot. Both pairs add up alike, so a square stays square.
const MARGIN = { l: 44, r: 12, t: 12, b: 44, autoexpand: false };
const STEP = 0.1;
/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @typedef {{x: number[], y: number[]}} Ranges */

/** A figure whose axes never move. @param {Attributes[]} data @param {Ranges} ranges @param {string[]} titles */
export function fixedFigure(data, ranges, titles) {
  const still = { fixedrange: true, automargin: false, zeroline: true, zerolinecolor: "rgba(123,132,148,0.6)" };
  const [x, y] = [ranges.x, ranges.y].map((range, i) => axis(titles[i], { ...still, range: [...range] }));
  return figure(data, x, y, { margin: MARGIN });
}

export class Board extends Panel {
  #layer = div("handles");
  /** @type {Point[]} */
  #points = [];

  /**
   * @param {string} id @param {Ranges} ranges @param {string[]} names One for each point.
   * @param {(index: number, to: Point, done: boolean) => void} move
   */
  constructor(id, ranges, names, move) {
    super(id, { tall: true });
    Object.assign(this.#layer.style, { inset: `${MARGIN.t}px ${MARGIN.r}px ${MARGIN.b}px ${MARGIN.l}px` });
    this.ranges = ranges;
    this.names = names;
    this.handles = names.map((_, i) => this.#handle(i, move));
    this.#layer.append(...this.handles);
    this.plot.node.append(this.#layer);
  }

  /** The same setting, which now also keeps the handles where the state has them, without waiting for a fit.
   * @param {Setting} setting @param {(state: State) => Point[]} pointsOf @returns {Setting}
   */
  following(setting, pointsOf) {
    return {
      keys: setting.keys,
      build: (store) => {
        const control = setting.build(store);
        /** @param {State} state @param {Limits} limits */
        const show = (state, limits) => {
          control.show(state, limits);
          this.#place(pointsOf(state));
        };
        return { node: control.node, show };
      },
    };
  }

  /** @param {Point[]} points */
  #place(points) {
    this.#points = points;
    const { x: across, y: up } = this.ranges;
    points.forEach(([x, y], i) => {
      const handle = this.handles[i];
      handle.style.left = `${(100 * (x - across[0])) / (across[1] - across[0])}%`;
      handle.style.top = `${(100 * (up[1] - y)) / (up[1] - up[0])}%`;
      handle.ariaLabel = `${this.names[i]} at ${x}, ${y}. The arrow keys move it.`;
    });
  }

  /** @param {PointerEvent} event @returns {Point} */
  #under({ clientX, clientY }) {
    const [{ left, top, width, height }, { x, y }] = [this.#layer.getBoundingClientRect(), this.ranges];
    return [x[0] + ((clientX - left) / width) * (x[1] - x[0]), y[1] - ((clientY - top) / height) * (y[1] - y[0])];
  }

  /** @param {number} i @param {(index: number, to: Point, done: boolean) => void} move */
  #handle(i, move) {
    const handle = el("button", { type: "button", className: "handle" });
    let moved = false;
    /** @param {Point} to */
    const draft = (to) => {
      moved = true;
      move(i, to, false);
    };
    const finish = () => {
      if (moved) move(i, this.#points[i], true);
      moved = false;
    };
    handle.onpointerdown = ({ pointerId }) => handle.setPointerCapture(pointerId);
    handle.onpointermove = (event) => handle.hasPointerCapture(event.pointerId) && draft(this.#under(event));
    handle.onkeydown = (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow || event.altKey || event.metaKey) return;
      event.preventDefault();
      const [[x, y], step] = [this.#points[i], event.shiftKey ? 5 * STEP : STEP];
      draft([x + step * arrow[0], y + step * arrow[1]]);
    };
    for (const type of ["lostpointercapture", "keyup", "blur"]) handle.addEventListener(type, finish);
    return handle;
  }
}
