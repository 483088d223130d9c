import { div, el } from "../lib/dom.js";
import { sheetOf } from "./overlay.js";
import { scaleOf } from "./scale.js";
import { DARK, dressed } from "./theme.js";
import { timeTicks } from "./ticks.js";

const CONFIG = {
  showSendToCloud: false,
  displaylogo: false,
  showTips: false,
  // Over a surface the wheel would otherwise stop scrolling the page.
  scrollZoom: false,
  modeBarButtons: [["resetScale2d"]],
};
/** @type {WeakMap<Element, Plot>} */
const PLOTS = new WeakMap();

/** One Plotly figure that follows the page's theme and its own width. Its frame fires `drawn` whenever the axes may have moved. */
export class Plot {
  /** @type {HTMLDivElement & Partial<Figure> & {on?: (event: string, listener: () => void) => void}} */
  #graph = div("plot");
  #overlay = el("div", { className: "overlay", hidden: true });
  node = el("div", { className: "plot-frame", role: "figure" }, this.#graph, this.#overlay);
  /** @type {Figure | null} */
  figure = null;
  #pickable = false;
  #width = 0;

  /** The plot whose frame this is. @param {Element} node */
  static at(node) {
    return PLOTS.get(node);
  }

  constructor() {
    PLOTS.set(this.node, this);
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
    const first = !this.#graph.layout;
    Plotly.react(this.#graph, data, layout, CONFIG).then(() => this.#announce());
    if (first) this.#graph.on?.("plotly_relayout", () => this.#announce());
  }

  #announce() {
    const ticks = timeTicks(this.#graph.layout ?? {});
    if (ticks.length) Plotly.relayout(this.#graph, Object.fromEntries(ticks));
    this.node.dispatchEvent(new Event("drawn"));
  }

  /** The axes as drawn, in pixels from the frame's corner. */
  scales() {
    const [area, shown] = [this.#graph.querySelector(".nsewdrag")?.getBoundingClientRect(), this.#graph.layout];
    if (!area?.width || !shown) return undefined;
    const { left, top } = this.node.getBoundingClientRect();
    return {
      x: scaleOf(shown.xaxis, area.left - left, area.right - left),
      y: scaleOf(shown.yaxis, area.bottom - top, area.top - top),
    };
  }

  /** Where the pointer is, in the pixels of `scales`. @param {MouseEvent} event */
  pointer({ clientX, clientY }) {
    const { left, top } = this.node.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** The figure with the axes' ranges as they stand. @param {Figure} figure @param {(axis: Attributes) => boolean} [which] */
  #framed({ data, layout }, which = () => true) {
    const held = ["xaxis", "yaxis"].flatMap((name) => {
      const axis = this.#graph.layout?.[name];
      if (!axis?.range || !which(axis)) return [];
      const ticks = layout.meta?.time_axes?.includes(name) && { tickvals: axis.tickvals, ticktext: axis.ticktext };
      return [[name, { ...layout[name], ...ticks, range: [...axis.range], autorange: false }]];
    });
    return { data, layout: { ...layout, ...Object.fromEntries(held) } };
  }

  /** Draws traces over the figure, in place of its own traces of the same roles, until the next `draw`.
   * @param {Attributes[]} traces
   */
  overlay(traces) {
    if (!this.figure) return;
    if (this.#overlay.hidden) {
      const moving = new Set(traces.map(({ meta }) => meta.role));
      const data = this.figure.data.map((trace) =>
        moving.has(trace.meta.role) ? { ...trace, x: [null], y: [null] } : trace,
      );
      // Plotly keeps a user's zoom only as long as the figure does not name a range of its own.
      this.#render(this.#framed({ data, layout: this.figure.layout }, ({ autorange }) => autorange));
    }
    const scales = this.scales();
    if (!scales) return;
    const off = new Set(this.#graph.data?.filter(({ visible }) => visible === "legendonly").map((t) => t.legendgroup));
    const shown = traces.filter(({ legendgroup }) => !off.has(legendgroup));
    this.#overlay.replaceChildren(sheetOf(shown, scales));
    this.#overlay.hidden = false;
  }

  /** The figure as zoomed, in the light theme, as a data URL. @param {"svg" | "png"} format */
  image(format) {
    const figure = dressed(this.#framed(this.figure ?? { data: [], layout: {} }), true);
    const size = { width: Math.max(this.#width, 640), height: Math.max(this.#graph.clientHeight, 300) };
    return Plotly.toImage(figure, { format, ...size, scale: format === "png" ? 3 : 1 });
  }

  /** Reports the x of a click anywhere within the axes; Plotly's own event fires only near a trace.
   * @param {(x: number) => void} pick
   */
  onPick(pick) {
    this.#pickable = true;
    this.#graph.addEventListener("click", (event) => {
      const [scales, { x, y }] = [this.scales(), this.pointer(event)];
      if (!scales || (event.target instanceof Element && event.target.closest(".modebar"))) return;
      if (x >= scales.x.from && x <= scales.x.to && y >= scales.y.to && y <= scales.y.from)
        pick(Number(scales.x.value(x)));
    });
  }
}
