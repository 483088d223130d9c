// Curves and bands on a clear sheet over a figure. Plotly takes too long to redraw for each step of a drag.
/** @import { Scale } from "./scale.js" */
import { themed } from "./theme.js";

/** @template {keyof SVGElementTagNameMap} Tag @param {Tag} tag @param {Record<string, string | number>} attributes */
function svg(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

/** @param {Attributes} trace @param {Scale} x @param {Scale} y */
function path({ x: xs, y: ys, meta, fillcolor, line }, x, y) {
  const points = [];
  for (const [i, value] of xs.entries()) {
    const point = [x.pixel(value), y.pixel(ys[i])];
    if (point.every(Number.isFinite)) points.push(point.map((pixel) => pixel.toFixed(2)));
  }
  const paint = fillcolor ? { fill: themed(fillcolor), stroke: "none" } : { fill: "none", stroke: themed(line.color) };
  return svg("polyline", { class: meta.role, points: points.join(" "), "stroke-width": line.width, ...paint });
}

/** @param {Attributes[]} traces @param {{x: Scale, y: Scale}} scales */
export function sheetOf(traces, { x, y }) {
  const [width, height] = [x.to - x.from, y.from - y.to];
  const sheet = svg("svg", { width, height, viewBox: `${x.from} ${y.to} ${width} ${height}` });
  Object.assign(sheet.style, { position: "absolute", left: `${x.from}px`, top: `${y.to}px` });
  sheet.append(...traces.map((trace) => path(trace, x, y)));
  return sheet;
}
