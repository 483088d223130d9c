import { div, el } from "../lib/dom.js";
import { sheetOf } from "./overlay.js";
import { scaleOf } from "./scale.js";
import { DARK, dressed } from "./theme.js";
import { commaTicks, timeTicks } from "./ticks.js";
import { Zoom } from "./zoom.js";

const CONFIG = {
  showSendToCloud: false,
  displaylogo: false,
  showTips: false,
  // Over a surface the wheel would otherwise stop scrolling the page.
  scrollZoom: false,
  // Plotly would return to the first range that it drew, which may be a zoom from the URL.
  doubleClick: false,
};
const DOUBLE_CLICK = 350;
/** @type {WeakMap<Element, Plot>} */
const PLOTS = new WeakMap();

/** One Plotly figure that follows the page's theme and its own width. Its frame fires `drawn` whenever the axes may have moved. */
export class Plot {
  /** @type {HTMLDivElement & Partial<Figure> & {on?: (event: string, listener: (changes: Attributes) => void) => void}} */
  #graph = div("plot");
  #overlay = el("div", { className: "overlay", hidden: true });
  node = el("div", { className: "plot-frame", role: "figure" }, this.#graph, this.#overlay);
  /** @type {Figure | null} */
  figure = null;
  #zoom;
  /** Made at the first drawing, since a page may load Plotly only then. @type {Attributes | undefined} */
  #config;
  #width = 0;

  /** The plot whose frame this is. @param {Element} node */
  static at(node) {
    return PLOTS.get(node);
  }

  /** @param {string} id Names its zoom in the URL. */
  constructor(id) {
    this.#zoom = new Zoom(id, () => this.#redraw());
    PLOTS.set(this.node, this);
    DARK.addEventListener("change", () => this.#redraw());
    new ResizeObserver(() => {
      const width = this.#graph.clientWidth;
      if (width && width !== this.#width) this.#redraw();
    }).observe(this.#graph);
  }

  /** @param {Figure} figure */
  draw(figure) {
    this.figure = figure;
    this.#zoom.meet(figure);
    this.#redraw();
  }

  #redraw() {
    this.#overlay.hidden = true;
    if (this.figure) this.#render(this.figure);
  }

  /** @param {Figure} figure */
  #render(figure) {
    const { data, layout } = dressed(this.#zoom.applied(figure));
    this.#width = this.#graph.clientWidth;
    if (!this.#width) return;
    Object.assign(layout, { width: this.#width, height: this.#graph.clientHeight });
    // On a touch screen a drag must scroll the page.
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
    const first = !this.#graph.layout;
    const reset = { name: "reset", title: "Reset axes", icon: Plotly.Icons.home, click: () => this.#zoom.clear() };
    this.#config ??= { ...CONFIG, modeBarButtons: [[reset]] };
    Plotly.react(this.#graph, data, layout, this.#config).then(() => this.#announce());
    if (!first) return;
    this.#graph.on?.("plotly_doubleclick", () => setTimeout(() => this.#zoom.clear()));
    this.#graph.on?.("plotly_relayout", (changes) => {
      this.#zoom.record(changes, this.#graph.layout ?? {});
      this.#announce();
    });
  }

  #announce() {
    const layout = this.#graph.layout ?? {};
    const ticks = [...timeTicks(layout), ...commaTicks(layout)];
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

  /** The figure with the axes' ranges as they stand. @param {Figure} figure */
  #framed({ data, layout }) {
    const held = ["xaxis", "yaxis"].flatMap((name) => {
      const axis = this.#graph.layout?.[name];
      if (!axis?.range) return [];
      const ticks = layout.meta?.time_axes?.includes(name) && { tickvals: axis.tickvals, ticktext: axis.ticktext };
      return [
        [
          name,
          {
            ...layout[name],
            ...ticks,
            separatethousands: axis.separatethousands,
            range: [...axis.range],
            autorange: false,
          },
        ],
      ];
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
      this.#render(this.#framed({ data, layout: this.figure.layout }));
    }
    const scales = this.scales();
    if (!scales) return;
    const off = new Set(this.#graph.data?.filter(({ visible }) => visible === "legendonly").map((t) => t.legendgroup));
    const shown = traces.filter(({ legendgroup }) => !off.has(legendgroup));
    this.#overlay.replaceChildren(sheetOf(shown, scales));
    this.#overlay.hidden = false;
  }

  /** The figure as zoomed and with the traces on show, in the light theme, as a data URL. @param {"svg" | "png"} format */
  image(format) {
    return this.snapshot(format)();
  }

  /** Returns the function that draws the `image` of this moment. @param {"svg" | "png"} format */
  snapshot(format) {
    const { data, layout } = this.#zoom.applied(this.figure ?? { data: [], layout: {} });
    const shown = data.map((trace, i) => ({ ...trace, visible: this.#graph.data?.[i]?.visible }));
    const figure = dressed(this.#framed({ data: shown, layout }), true);
    const size = { width: Math.max(this.#width, 640), height: Math.max(this.#graph.clientHeight, 300) };
    return () => Plotly.toImage(figure, { format, ...size, scale: format === "png" ? 3 : 1 });
  }

  /** Reports the x of a click anywhere within the axes; Plotly's own event fires only near a trace.
   * @param {(x: number) => void} pick
   */
  onPick(pick) {
    let waiting = 0;
    this.#graph.addEventListener("click", (event) => {
      const [scales, { x, y }] = [this.scales(), this.pointer(event)];
      if (!scales || (event.target instanceof Element && event.target.closest(".modebar"))) return;
      if (x < scales.x.from || x > scales.x.to || y < scales.y.to || y > scales.y.from) return;
      const value = Number(scales.x.value(x));
      if (!this.#zoom.active) return pick(value);
      // This may be half of the double click that ends the zoom.
      clearTimeout(waiting);
      waiting = setTimeout(() => this.#zoom.active && pick(value), DOUBLE_CLICK);
    });
  }
}
