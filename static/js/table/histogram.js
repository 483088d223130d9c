import { el } from "../lib/dom.js";
import { counted } from "../lib/format.js";

/** Bars of plain elements: a page has dozens, too many for Plotly to draw quickly. @param {Histogram} histogram */
export function bars({ name, counts, labels }) {
  const tallest = Math.max(...counts, 1);
  const nodes = counts.map((count, i) => {
    const bar = el("i", { title: labels ? `${labels[i]}: ${counted(count, "row")}` : counted(count, "row") });
    // A lone outlier must stay visible beside a bin of thousands.
    bar.style.height = count ? `max(2px, ${(100 * count) / tallest}%)` : "0";
    return bar;
  });
  const ariaLabel = `${labels ? "Counts of the commonest labels" : "Histogram"} of ${name}: ${counts.join(", ")}`;
  return el("div", { className: labels ? "histogram labels" : "histogram", role: "img", ariaLabel }, ...nodes);
}
