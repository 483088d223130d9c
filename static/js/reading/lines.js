// What the reader did with whole lines: those that it skipped, the header, and those that the user chose.
/** @import { Action, Topic } from "./finding.js" */
import { el } from "../lib/dom.js";
import { capitalised, counted, joined, number } from "../lib/format.js";
import { unitOf } from "../lib/reading.js";
import { choices, finding, literal, place, rest, topic } from "./finding.js";
import { withLines, withOption, without } from "./options.js";

const LISTED = 100;
/** What one is called, what several are, and why they are no data. */
const REASONS = new Map([
  ["total", ["total", "totals", "Such a row sums up others, so it would count twice."]],
  ["note", ["note", "notes", "Such a row does not have the shape of the table."]],
  ["title", ["title", "titles", "Such a row stands above the table."]],
  ["units", ["row of units", "rows of units", "Such a row describes the columns."]],
  ["repeated-header", ["repeated header", "repeated headers", "Such a row only names the columns again."]],
]);
const UNSAID = ["blank", "separator-line", "left-out"];

/** @param {Dataset} dataset @param {Skipped} skipped */
function called(dataset, { reason, count = 0 }) {
  const names = REASONS.get(reason);
  return names ? `${number(count)} ${names[count === 1 ? 0 : 1]}` : counted(count, unitOf(dataset));
}

/** A dataset from an earlier release has only the text of the first. @param {Skipped} skipped @returns {SkippedRow[]} */
const rowsOf = ({ rows, lines = [], text = "" }) =>
  rows?.length ? rows : lines.map((line, i) => ({ line, text: i ? "" : text }));

/** @param {Dataset} dataset @param {SkippedRow[]} rows @param {number} count @param {(line: number) => Node | string} undo */
function lineList(dataset, rows, count, undo) {
  const items = rows.map(({ line, text }) =>
    el("li", {}, place(dataset, line), el("span", { title: text }, text && literal(text)), undo(line)),
  );
  return el("ul", { className: "lines" }, ...items, rest(count, rows.length));
}

/** A button on each line, and one for `all` of them.
 * @param {Dataset} dataset @param {SkippedRow[]} rows @param {number} count @param {number[]} all @param {Action} action
 * @param {string} verb @param {(lines: number[]) => ReadOptions} undone
 */
function undoable(dataset, rows, count, all, action, verb, undone) {
  const one = (/** @type {number} */ line) => action(verb, () => undone([line]), `${verb} ${unitOf(dataset)} ${line}`);
  const every = `${verb} ${count === 2 ? "both" : `${all.length < count ? "these" : "all"} ${number(all.length)}`}`;
  return [lineList(dataset, rows, count, one), all.length > 1 ? choices(action(every, () => undone(all))) : ""];
}

/** @param {Dataset} dataset @param {Skipped} skipped @param {Action} action */
function skippedCard(dataset, skipped, action) {
  const { reason, count = 0 } = skipped;
  const rows = rowsOf(skipped);
  const asHeader = (/** @type {number} */ line) =>
    action("Use as header", () => withOption(dataset, "header_row", line), `Use as header ${unitOf(dataset)} ${line}`);
  const all = rows.map(({ line }) => line);
  const parts =
    reason === "title" && dataset.format.header_row
      ? [lineList(dataset, rows, count, asHeader)]
      : undoable(dataset, rows, count, all, action, "Put back", (lines) => withLines(dataset, lines, "keep_lines"));
  return finding(false, `Skipped ${called(dataset, skipped)}`, REASONS.get(reason)?.[2] ?? "", ...parts);
}

/** @param {Dataset} dataset @param {Action} action @returns {Topic[]} */
export function skippedLines(dataset, action) {
  const skipped = (dataset.format.lines?.skipped ?? []).filter(({ reason }) => !UNSAID.includes(reason));
  const says = `skipped ${joined(skipped.map((one) => called(dataset, one)))}`;
  return topic(skipped, says, (one) => skippedCard(dataset, one, action));
}

/** @param {Dataset} dataset @param {Action} action @returns {Topic[]} */
export function chosenLines(dataset, action) {
  const texts = new Map(dataset.format.lines?.skipped.flatMap(rowsOf).map(({ line, text }) => [line, text]));
  const { skip_lines = [], keep_lines = [] } = dataset.options;
  /** @param {"skip_lines" | "keep_lines"} list @param {number[]} given @param {string} done @param {string} verb */
  function chosen(list, given, done, verb) {
    const all = [...new Set(given)].sort((a, b) => a - b);
    const rows = all.slice(0, LISTED).map((line) => ({ line, text: texts.get(line) ?? "" }));
    const says = `you ${done} ${counted(all.length, unitOf(dataset))}`;
    /** @param {number[]} lines */
    const undone = (lines) => ({ ...dataset.options, [list]: without(all, lines) });
    const parts = () => undoable(dataset, rows, all.length, all, action, verb, undone);
    return topic(all.slice(0, 1), says, () => finding(false, capitalised(says), "", ...parts()));
  }
  return [
    ...chosen("skip_lines", skip_lines, "left out", "Put back"),
    ...chosen("keep_lines", without(keep_lines, skip_lines), "put back", "Skip again"),
  ];
}

/** The first line that was not skipped. @param {Lines} lines */
function firstLine({ skipped }) {
  const gone = new Set(skipped.flatMap(({ lines = [] }) => lines));
  let line = 1;
  while (gone.has(line)) line++;
  return line;
}

/** @param {Dataset} dataset @param {Action} action @returns {Topic[]} */
export function header(dataset, action) {
  const { format, warnings } = dataset;
  const unit = unitOf(dataset);
  /** @param {string} says @param {string} note @param {string} undo @param {number} line */
  function said(says, note, undo, line) {
    const other = () => action(undo, () => withOption(dataset, "header_row", line));
    return topic([line], says, () => finding(false, capitalised(says), note, choices(other())));
  }
  if (format.header_row === 0 && format.lines) {
    const line = firstLine(format.lines);
    const note = `The data start on ${unit} ${line}, and the columns are numbered.`;
    return said("read with no header", note, `Use ${unit} ${line} as the header`, line);
  }
  if (!warnings.some(({ code }) => code === "header-assumed")) return [];
  const note = `It holds numbers, which now name the columns: ${joined(dataset.columns.map(({ name }) => name))}.`;
  return said(`took ${unit} ${format.header_row} as the header`, note, "Read it as data", 0);
}
