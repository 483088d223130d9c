// What became of every line of the file.
import { el } from "../lib/dom.js";
import { number, runs } from "../lib/format.js";
import { unitOf } from "../lib/reading.js";
import { stats, table } from "../ui/table.js";

const REASONS = new Map([
  ["blank", "Empty"],
  ["separator-line", "Names the delimiter"],
  ["title", "Above the header"],
  ["units", "Units"],
  ["repeated-header", "The header again"],
  ["total", "A total"],
  ["note", "A note"],
  ["left-out", "Left out by you"],
]);

/** Such as "1–3, 7". @param {Skipped} skipped */
function places({ lines = [], count = 0 }) {
  const more = count > lines.length ? ` and ${number(count - lines.length)} more` : "";
  return runs(lines, "–").join(", ") + more;
}

/** Nothing, for a file that has no lines. @param {Dataset} dataset */
export function lineAccount(dataset) {
  const { lines } = dataset.format;
  if (!lines) return [];
  const [whole, units] = unitOf(dataset) === "line" ? ["file", "Lines"] : ["sheet", "Rows"];
  const headings = ["Skipped as", `Which ${units.toLowerCase()}`, "The first of them"];
  const rows = lines.skipped.map((entry) => [
    REASONS.get(entry.reason) ?? entry.reason,
    places(entry),
    entry.text ?? "",
  ]);
  return [
    el("h2", {}, `Every ${unitOf(dataset)} of the ${whole}`),
    stats([
      ["In all", number(lines.total)],
      ["Read as data", number(lines.data)],
      ["Header", number(lines.header)],
      ["Skipped", number(lines.total - lines.data - lines.header)],
    ]),
    rows.length ? table(`Skipped ${units.toLowerCase()}`, headings, rows) : "",
  ];
}
