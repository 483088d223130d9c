// Lays the server's small multiples out again, in the table's order and for the page's width.

const PANEL_WIDTH = 170;
const ROW_HEIGHT = 135;
const TITLE_HEIGHT = 28;
const TITLE_LETTERS = 18;
const MARGIN = { l: 58, r: 10, t: 4, b: 46 };

/** @param {number} width */
export const columnsIn = (width) => [6, 4, 3].find((count) => count * PANEL_WIDTH <= width) ?? 2;

/** Keeps both ends, since ids often differ only in the last letters. An entity is one letter. @param {string} text */
function shortened(text) {
  const [letters, half] = [text.match(/&#?\w+;|./gsu) ?? [], TITLE_LETTERS / 2];
  return letters.length > TITLE_LETTERS ? [...letters.slice(0, half - 1), "…", ...letters.slice(-half)].join("") : text;
}

/**
 * @param {Figure} figure @param {number[]} order The figure's panels, in the order to show them.
 * @param {number} most How many fit across. @param {boolean} ownY Whether each has a y axis of its own.
 */
export function arranged({ data, layout: { grid, ...layout } }, order, most, ownY) {
  const across = Math.min(most, order.length);
  const down = Math.ceil(order.length / across);
  const rowHeight = down > 1 ? ROW_HEIGHT : 2 * ROW_HEIGHT;
  const gap = ownY ? 0.22 : 0.07;
  /** @type {Attributes} */
  const axes = {};
  for (const [place, panel] of order.entries()) {
    const [x, y] = ["xaxis", "yaxis"].map((name) => `${name}${panel ? panel + 1 : ""}`);
    const [row, column] = [Math.floor(place / across), place % across];
    const bottom = place + across >= order.length;
    const named = !column && row === Math.floor((down - 1) / 2);
    axes[x] = {
      ...layout[x],
      anchor: y.replace("axis", ""),
      domain: [column, column + 1 - gap].map((edge) => Math.min(edge / (across - gap), 1)),
      showticklabels: bottom,
      automargin: false,
      title: { text: row === down - 1 ? layout.meta.x : "", standoff: 10, font: { size: 12.5 } },
    };
    axes[y] = {
      ...layout[y],
      anchor: x.replace("axis", ""),
      domain: [row + 1, row + TITLE_HEIGHT / rowHeight].map((edge) => 1 - edge / down),
      showticklabels: ownY || !column,
      range: ownY && layout[y].type !== "log" ? undefined : layout[y].range,
      matches: ownY ? undefined : layout[y].matches,
      title: { text: named ? layout.meta.y : "", standoff: 10, font: { size: 12.5 } },
    };
  }
  const annotations = layout.annotations.map((/** @type {Attributes} */ title) => ({
    ...title,
    text: shortened(title.text),
    hovertext: title.text,
  }));
  return {
    figure: { data, layout: { ...layout, ...axes, annotations, margin: MARGIN } },
    height: down * rowHeight + MARGIN.t + MARGIN.b,
  };
}
