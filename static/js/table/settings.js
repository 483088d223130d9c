// What was detected about the file, as controls that change it.
/** @import { Reread } from "../reading/options.js" */
import { button, div, find } from "../lib/dom.js";
import { CHOICES, encodingName, LABELS, unitOf } from "../lib/reading.js";
import { columnOptions, isAdjusted, withOption } from "../reading/options.js";
import { choice, entry } from "../ui/fields.js";
import { buildForm } from "../ui/form.js";

const HEADER_ROWS = 100;
const BY_COLUMN = "by-column";

/** @param {string} key @param {string} text */
function parsed(key, text) {
  if (key === "missing") {
    // A comma between digits is part of a number such as -9,9.
    const spellings = text.split(/,(?!\d)|(?<!\d),/).map((part) => part.trim());
    return text.trim() ? spellings.filter(Boolean) : null;
  }
  if (!text) return null;
  return key === "header_row" ? Number(text) : text;
}

/** @param {Dataset} dataset @param {Convention} key */
const isByColumn = (dataset, key) => [...columnOptions(dataset).values()].some((own) => own[key]);

/** @param {Dataset} dataset @returns {State} */
function stateOf(dataset) {
  const { sheet, encoding, delimiter, header_row } = dataset.options;
  /** @param {Convention} key */
  const convention = (key) => (isByColumn(dataset, key) ? BY_COLUMN : (dataset.options[key] ?? ""));
  return {
    // The option may give the sheet by its number.
    sheet: (sheet && dataset.format.sheet) ?? "",
    encoding: encoding ?? "",
    delimiter: delimiter ?? "",
    header_row: header_row?.toString(),
    decimal: convention("decimal"),
    date_order: convention("date_order"),
    missing: dataset.format.missing?.join(", "),
  };
}

/** @param {Dataset} dataset @returns {Map<string, string>} */
function headerRows(dataset) {
  const { lines, header_row } = dataset.format;
  const length = Math.min(lines?.total ?? 0, (header_row ?? 0) + HEADER_ROWS) + 1;
  const unit = unitOf(dataset) === "line" ? "Line" : "Row";
  return new Map(Array.from({ length }, (_, line) => [String(line), line ? `${unit} ${line}` : "No header"]));
}

/** The choices of an option, led by detection and what it found.
 * @param {Dataset} dataset @param {Exclude<keyof typeof LABELS, "missing">} key @param {string | undefined} value
 * @returns {Options}
 */
function choicesOf(dataset, key, value) {
  const sheets = new Map(dataset.format.sheets?.map((name) => [name, name]));
  const names = { ...CHOICES, sheet: sheets, header_row: headerRows(dataset) }[key];
  /** @param {string} code */
  const name = (code) => names.get(code) ?? (key === "encoding" ? encodingName(code) : code);
  const found = dataset.format[key]?.toString();
  const open = dataset.columns.some(({ question }) => question?.option === key);
  const detected = open ? "Unclear: choose one" : found ? `${name(found)} (detected)` : "Not needed";
  /** @type {Options} */
  const options = [["", value ? "Detect" : detected], ...names];
  if (value && !names.has(value)) options.push([value, value === BY_COLUMN ? "Set for some columns" : name(value)]);
  return options;
}

/** Builds the form, and returns the function that shows the current dataset in it.
 * @param {() => Dataset} current @param {Reread} reread
 */
export function readingForm(current, reread) {
  /** Makes a change of the field a new reading. @param {Field} field @returns {Field} */
  const reading = (field) => () => {
    const control = field((changes) => {
      const [[key, text = ""]] = Object.entries(changes);
      reread(withOption(current(), key, parsed(key, text)), (message) => {
        refresh();
        control.node.append(message);
      });
    });
    return control;
  };
  /** @param {Exclude<keyof typeof LABELS, "missing">} key @param {string[]} kinds The kinds of file that it applies to. */
  const select = (key, ...kinds) =>
    reading(
      choice(
        { key, label: LABELS[key], when: (state) => kinds.includes(current().format.kind) || Boolean(state[key]) },
        (state) => choicesOf(current(), key, state[key]),
      ),
    );
  /** @type {Field} */
  const reset = () => {
    const node = div("field");
    const detectAll = () => reread({}, (message) => node.append(message));
    node.append(button("Detect everything again", detectAll, ""));
    return {
      node,
      show: () => {
        node.hidden = !isAdjusted(current());
      },
    };
  };
  const help = "Spellings, with commas between. An empty cell is always missing. Clear this for the usual ones.";
  const fields = [
    select("sheet", "workbook"),
    select("encoding", "text", "stata", "spss", "sas"),
    select("delimiter", "text"),
    select("header_row", "text", "workbook"),
    select("decimal", "text", "workbook"),
    select("date_order", "text", "workbook"),
    reading(entry({ key: "missing", label: LABELS.missing, help }, { type: "text", spellcheck: false })),
    reset,
  ];
  const show = buildForm(find("#controls"), [{ title: "How the file is read", fields }], () => {});
  const refresh = () => show(stateOf(current()));
  return refresh;
}
