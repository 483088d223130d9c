// What tells a reading from the others of its file: whatever was set by hand.
import { counted, joined } from "../lib/format.js";
import { CHOICES, encodingName, namesOf } from "../lib/reading.js";

/** @param {number[] | undefined} lines @param {string} unit @param {string} done */
function linesText(lines, unit, done) {
  const all = [...new Set(lines)].sort((a, b) => a - b);
  if (all.length > 3) return `${counted(all.length, unit)} ${done}`;
  return all.length > 0 && `${unit}${all.length > 1 ? "s" : ""} ${joined(all.map(String))} ${done}`;
}

/** @param {ColumnOptions} options */
const conventions = ({ decimal, date_order, fault_codes }) => [
  decimal && CHOICES.decimal.get(decimal)?.toLowerCase(),
  date_order && CHOICES.date_order.get(date_order)?.toLowerCase(),
  fault_codes === false && "fault codes kept",
];

/** Columns that were set alike are named together. @param {ReadOptions["columns"]} columns */
function columnTexts(columns) {
  /** @type {Map<string, {name: string}[]>} */
  const alike = new Map();
  for (const [name, own] of Object.entries(columns ?? {})) {
    const parts = [own.type && `as ${own.type}`, ...conventions(own), own.merge_labels === false && "labels apart"];
    const words = parts.filter(Boolean).join(", ");
    if (words) (alike.get(words) ?? alike.set(words, []).get(words))?.push({ name });
  }
  return [...alike].map(([words, named]) => `${namesOf(named, 2)}${words.startsWith("as ") ? "" : ":"} ${words}`);
}

/** All but the sheet. @param {ReadOptions} options @param {string} unit */
export function differences(options, unit) {
  const { encoding, delimiter, header_row, missing } = options;
  return [
    encoding && encodingName(encoding).replace(/, \d+$/, ""),
    delimiter && `split at ${CHOICES.delimiter.get(delimiter)?.toLowerCase() ?? delimiter}`,
    header_row != null && (header_row ? `header on ${unit} ${header_row}` : "no header"),
    missing && `missing: ${joined(missing, 4) || "only empty cells"}`,
    ...conventions(options),
    linesText(options.skip_lines, unit, "left out"),
    linesText(options.keep_lines, unit, "put back"),
    ...columnTexts(options.columns),
  ].filter((words) => typeof words === "string");
}

/** @param {ReadingEntry} reading */
export const readingText = ({ options, sheet }) =>
  [...(sheet ? [`sheet “${sheet}”`] : []), ...differences(options, sheet ? "row" : "line")].join(" · ") ||
  "as detected";
