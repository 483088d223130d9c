// Plotly figures in the style of the server's. Each trace has a `meta.role` by which it can be found.
export { GREY, upright } from "../../ui/theme.js";

// Okabe and Ito's colours, written as the theme expects them.
const PALETTE = ["0,114,178", "213,94,0", "0,158,115", "204,121,167", "230,159,0", "86,180,233"];
const DASHES = ["solid", "9px,4px", "2px,3px", "10px,3px,2px,3px", "5px,3px"];
const FAINT = "rgba(123,132,148,0.6)";
export const DASHED = DASHES[4];

/** @param {number} index */
export const colour = (index, opacity = 1) => `rgba(${PALETTE[index % PALETTE.length]},${opacity})`;

/** A colour with a dash of its own, so that neither has to tell lines apart alone. @param {number} index */
export const pen = (index) => ({ color: colour(index), dash: DASHES[index % DASHES.length] });

/** Plotly reads tags and %{...} in labels; this keeps a user's text as text. @param {string} text */
export const plain = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("%{", "&#37;{");

/** A trace is in the legend if it has a name.
 * @param {string} role @param {Value[]} x @param {Value[]} y @param {Attributes} more @returns {Attributes}
 */
const trace = (role, x, y, more) => ({
  type: "scatter",
  meta: { role },
  x,
  y,
  showlegend: "name" in more,
  hovertemplate: "%{x:.4~g}, %{y:.4~g}<extra></extra>",
  ...more,
});

/** @param {string} role @param {Value[]} x @param {Value[]} y @param {Attributes} style @param {Attributes} [more] */
export const line = (role, x, y, style, more = {}) =>
  trace(role, x, y, { mode: "lines", line: { width: 2.25, ...style }, ...more });

/** @param {string} role @param {Value[]} x @param {Value[]} y @param {Attributes} [style] @param {Attributes} [more] */
export const dots = (role, x, y, style = {}, more = {}) =>
  trace(role, x, y, { mode: "markers", marker: { size: 5, color: FAINT, opacity: 1, ...style }, ...more });

/** @param {string} role @param {number[]} x @param {number[]} lower @param {number[]} upper @param {number} index */
export function band(role, x, lower, upper, index) {
  const filled = { fill: "toself", fillcolor: colour(index, 0.18), hovertemplate: "", hoverinfo: "skip" };
  return line(role, [...x, ...x.toReversed()], [...lower, ...upper.toReversed()], { width: 0 }, filled);
}

/** @param {string} title @param {Attributes} [more] */
export const axis = (title, more = {}) => ({
  title: { text: plain(title) },
  zeroline: false,
  automargin: true,
  ticklabelstandoff: 4,
  ...more,
});

/** The range of the values, with some room. @param {number[]} values */
export function padded(values, share = 0.08) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return [low - share * (high - low), high + share * (high - low)];
}

/** @param {Attributes[]} data @param {Attributes} xaxis @param {Attributes} yaxis @param {Attributes} [more]
 * @returns {Figure}
 */
export const figure = (data, xaxis, yaxis, more = {}) => ({
  data,
  layout: {
    xaxis,
    yaxis,
    hovermode: "closest",
    margin: { l: 48, r: 12, t: 24, b: 44 },
    showlegend: data.some(({ showlegend }) => showlegend),
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
    ...more,
  },
});
