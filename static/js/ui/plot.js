/** @import { Attributes, Figure } from "../types.js" */
import { el } from "../lib/dom.js";
import { DARK, dressed } from "./theme.js";

const CONFIG = {
  showSendToCloud: false,
  displaylogo: false,
  showTips: false,
  // Over a surface the wheel would otherwise stop scrolling the page.
  scrollZoom: false,
  modeBarButtons: [["resetScale2d", "toImage"]],
  toImageButtonOptions: { filename: "batten", scale: 2 },
};
const CLEAR = "rgba(0,0,0,0)";

/** One Plotly figure that follows the page's theme and its own width. */
export class Plot {
  /** @type {HTMLDivElement & Partial<Figure>} */
  #graph = el("div", { className: "plot" });
  #overlay = el("div", { className: "overlay", hidden: true });
  node = el("div", { className: "plot-frame" }, this.#graph, this.#overlay);
  /** @type {Figure | null} */
  figure = null;
  #pickable = false;
  #width = 0;

  constructor() {
    DARK.addEventListener("change", () => this.figure && this.draw(this.figure));
    new ResizeObserver(() => {
      const width = this.#graph.clientWidth;
      if (this.figure && width && width !== this.#width) this.draw(this.figure);
    }).observe(this.#graph);
  }

  /** @param {Figure} figure */
  draw(figure) {
    this.figure = figure;
    this.#overlay.hidden = true;
    this.#render(figure);
  }

  /** @param {Figure} figure */
  #render(figure) {
    const { data, layout } = dressed(figure);
    this.#width = this.#graph.clientWidth;
    if (!this.#width) return;
    Object.assign(layout, { width: this.#width, height: this.#graph.clientHeight });
    // On a touch screen a drag must scroll the page.
    if (this.#pickable || matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
    Plotly.react(this.#graph, data, layout, CONFIG);
  }

  /** The rectangle within the axes. */
  #area() {
    return this.#graph.querySelector(".nsewdrag")?.getBoundingClientRect();
  }

  /**
   * Draws traces on a clear sheet over the figure, in place of its own traces of the same roles, until the next `draw`.
   * Redrawing thousands of points for each step of a drag would be too slow.
   * @param {Attributes[]} traces
   */
  overlay(traces) {
    const shown = this.#graph.layout;
    if (!this.figure || !shown) return;
    const { data, layout } = this.figure;
    const [x, y] = [shown.xaxis, shown.yaxis].map(({ range, type }) => ({ range: [...range], type, autorange: false }));
    if (this.#overlay.hidden) {
      const moving = new Set(traces.map(({ meta }) => meta.role));
      const still = data.map((trace) => (moving.has(trace.meta.role) ? { ...trace, x: [null], y: [null] } : trace));
      // Plotly keeps a user's zoom only as long as the figure does not name a range of its own.
      const xaxis = shown.xaxis.autorange ? { ...layout.xaxis, ...x } : layout.xaxis;
      const yaxis = shown.yaxis.autorange ? { ...layout.yaxis, ...y } : layout.yaxis;
      this.#render({ data: still, layout: { ...layout, xaxis, yaxis } });
    }
    const [area, frame] = [this.#area(), this.node.getBoundingClientRect()];
    if (!area) return;
    this.#overlay.hidden = false;
    Object.assign(this.#overlay.style, { left: `${area.left - frame.left}px`, top: `${area.top - frame.top}px` });
    const sheet = {
      width: area.width,
      height: area.height,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      xaxis: { ...x, visible: false },
      yaxis: { ...y, visible: false },
      showlegend: false,
      paper_bgcolor: CLEAR,
      plot_bgcolor: CLEAR,
    };
    const off = new Set(this.#graph.data?.filter(({ visible }) => visible === "legendonly").map((t) => t.legendgroup));
    const on = traces.filter(({ legendgroup }) => !off.has(legendgroup));
    Plotly.react(this.#overlay, dressed({ data: on, layout }).data, sheet, { staticPlot: true });
  }

  /** Reports the x of a click anywhere within the axes; Plotly's own event fires only near a trace.
   * @param {(x: number) => void} pick
   */
  onPick(pick) {
    this.#pickable = true;
    this.#graph.addEventListener("click", ({ clientX, clientY, target }) => {
      const [area, axis] = [this.#area(), this.#graph.layout?.xaxis];
      if (!area || !axis || (target instanceof Element && target.closest(".modebar"))) return;
      if (clientX < area.left || clientX > area.right || clientY < area.top || clientY > area.bottom) return;
      const place = axis.range[0] + ((clientX - area.left) / area.width) * (axis.range[1] - axis.range[0]);
      pick(axis.type === "log" ? 10 ** place : place);
    });
  }
}
