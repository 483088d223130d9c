// A card for each column: its type, its histogram, its range and its missing count.
/** @import { Reread } from "../reading/options.js" */
import { button, el, footnote } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { isUndecided } from "../lib/reading.js";
import { cellTexts, isTime } from "../lib/times.js";
import { plainly } from "../lib/wording.js";
import { columnOptions, withColumns } from "../reading/options.js";
import { bars } from "./histogram.js";

/** @type {Map<Column["type"], string>} */
const TYPES = new Map([
  ["number", "Number"],
  ["category", "Category"],
  ["date", "Date"],
  ["datetime", "Date and time"],
  ["text", "Text"],
]);

/** A whole number under 10,000 may be a year, which takes no comma. @param {Cell | undefined} value */
function bound(value) {
  if (typeof value === "string") return value.replace("T", " ");
  return Number.isInteger(value) && Math.abs(value ?? 0) < 1e4 ? String(value) : number(value, 6);
}

/** @param {Column} column @param {Histogram} histogram */
function range(column, { labels }) {
  const { min, max, distinct } = column;
  if (labels) {
    const text = `${counted(distinct ?? 0, "label")}${labels.length ? `: ${labels.join(" · ")}` : ""}`;
    return el("p", { className: "range labels", title: text }, text);
  }
  if (min === null) return el("p", { className: "range" }, "No values");
  const to = el("span", { className: "unseen" }, " to ");
  const [low, high] = (isTime(column) ? cellTexts(column, [min, max]) : [min, max]).map(bound);
  return el("p", { className: "range" }, el("span", {}, low), to, el("span", {}, high));
}

/** @param {Dataset} dataset @param {number} offset @param {Histogram[]} histograms @param {Reread} reread */
export function columnCards(dataset, offset, histograms, reread) {
  const options = columnOptions(dataset);
  return histograms.map((histogram, i) => {
    const column = dataset.columns[offset + i];
    const { name, type, missing, remark } = column;
    const own = options.get(name);
    const select = el(
      "select",
      { id: `type-${offset + i}`, ariaLabel: `Type of ${name}` },
      new Option(own?.type ? "Detect" : `${isTime(column) ? "Time" : TYPES.get(type)} (detected)`, ""),
      ...[...TYPES].map(([value, text]) => new Option(text, value)),
    );
    select.value = own?.type ?? "";
    select.onchange = () => change({ type: [...TYPES.keys()].find((one) => one === select.value) ?? null });
    /** @param {ColumnOptions} changes */
    function change(changes) {
      const wanted = withColumns(dataset, [column], () => changes);
      reread(wanted, (message) => {
        select.value = own?.type ?? "";
        select.after(message);
      });
    }
    const card = el(
      "li",
      { className: isUndecided(column) ? "column undecided" : "column" },
      el("h3", { title: name }, name),
      column.label ? footnote(column.label) : "",
      select,
      bars(histogram),
      range(column, histogram),
      footnote(missing ? `${number(missing)} of ${number(dataset.rows)} missing` : "None missing"),
    );
    if (isUndecided(column)) card.append(el("p", { className: "note caution" }, "Text until you decide"));
    else if (remark) card.append(footnote(plainly(remark)));
    if (own?.merge_labels === false) card.append(button("Merge labels again", () => change({ merge_labels: null })));
    return card;
  });
}
