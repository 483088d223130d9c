// Dresses the server's figures in the page's colours and type.

export const DARK = matchMedia("(prefers-color-scheme: dark)");

// The colours of the figures' palette that are too dim on a dark page, as "red,green,blue".
const LIGHTER = new Map([
  ["0,114,178", "108,180,236"],
  ["213,94,0", "240,134,60"],
  ["0,158,115", "52,196,152"],
  ["86,180,233", "176,226,240"],
  ["122,81,149", "178,140,214"],
  ["140,109,49", "196,168,112"],
]);

/** The server's neutral colour, which suits both themes and paper. */
export const GREY = "#7b8494";
// Downloads are for white pages, whatever the theme.
const PAPER = ["#1b242e", "#404a56", "#ffffff", "#e2e3df", "Helvetica, Arial, sans-serif"];

/** A line over a plot's whole height. @param {string} name @param {Cell} x */
export const upright = (name, x, dash = "dot", width = 1.25) => ({
  type: "line",
  name,
  x0: x,
  x1: x,
  yref: "paper",
  y0: 0,
  y1: 1,
  line: { color: GREY, width, dash },
});

/** @param {string} name */
const cssValue = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

/** @param {string} colour */
export const themed = (colour) =>
  DARK.matches ? colour.replace(/\d+,\d+,\d+/, (rgb) => LIGHTER.get(rgb) ?? rgb) : colour;

/** A copy with its colours themed. Plotly writes into what it is given, so the original must not reach it.
 * @param {Attributes} attributes @param {(colour: string) => string} paint @returns {Attributes}
 */
function recoloured(attributes, paint) {
  /** @param {string} key @param {unknown} value */
  const copy = (key, value) => {
    if (typeof value === "string") return key.endsWith("color") ? paint(value) : value;
    if (key === "color" && Array.isArray(value))
      return value.map((one) => (typeof one === "string" ? paint(one) : one));
    return value && typeof value === "object" && !Array.isArray(value) ? recoloured(value, paint) : value;
  };
  return Object.fromEntries(Object.entries(attributes).map(([key, value]) => [key, copy(key, value)]));
}

/** @param {Figure} figure @returns {Figure} */
export function dressed({ data, layout }, forPaper = false) {
  const [ink, soft, card, line, family] = forPaper
    ? PAPER
    : ["--ink", "--soft", "--card", "--line", "font-family"].map(cssValue);
  /** @param {Attributes} attributes */
  const copy = (attributes) => recoloured(attributes, forPaper ? String : themed);
  const own = copy(layout);
  /** @param {Attributes} axis */
  const styled = (axis) => ({ ...axis, gridcolor: line, title: { ...axis.title, standoff: 10, font: { size: 12.5 } } });
  /** @param {Attributes} scene */
  const lit = (scene) => {
    const axes = ["xaxis", "yaxis", "zaxis"].map((key) => [key, { ...scene[key], gridcolor: line, zeroline: false }]);
    return { ...scene, ...Object.fromEntries(axes) };
  };
  return {
    data: data.map(copy),
    layout: {
      ...own,
      ...(own.scene ? { scene: lit(own.scene) } : { xaxis: styled(own.xaxis), yaxis: styled(own.yaxis) }),
      shapes: (layout.shapes ?? []).map(copy),
      annotations: (layout.annotations ?? []).map(copy),
      font: { family, size: 11.5, color: soft },
      paper_bgcolor: card,
      plot_bgcolor: card,
      hoverlabel: { bgcolor: card, bordercolor: soft, font: { family, color: ink } },
      modebar: { bgcolor: card, color: soft, activecolor: ink },
    },
  };
}
