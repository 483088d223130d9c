// Another try at a refused file, with the options that may mend it.
import { Refusal } from "../lib/api.js";
import { button, el } from "../lib/dom.js";
import { CHOICES, LABELS } from "../lib/reading.js";
import { advisedFields } from "../lib/wording.js";
import { choice, entry } from "../ui/fields.js";

const HEADER_ROWS = 100;
/** @type {Options} */
const LINES = Array.from({ length: HEADER_ROWS + 1 }, (_, line) => [String(line), line ? `Line ${line}` : "No header"]);

/** @param {"encoding" | "delimiter" | "header_row"} key @param {Iterable<[string, string]>} options */
const select = (key, options) => choice({ key, label: LABELS[key], half: true }, [["", "Detect"], ...options]);

const FIELDS = {
  sheet: entry({ key: "sheet", label: LABELS.sheet, half: true }, { type: "text", placeholder: "Name or number" }),
  encoding: select("encoding", CHOICES.encoding),
  delimiter: select("delimiter", CHOICES.delimiter),
  header_row: select("header_row", LINES),
};

/** No way of reading helps a file of which this is said. */
const HOPELESS = /^The (?:file|workbook|Parquet|gzip|zip|archive)\b.*(?:not a table|damaged|password|is empty|holds)/;

/** @param {File} file @param {unknown} error */
function helpful({ name }, error) {
  if (!(error instanceof Refusal)) return [];
  const advised = advisedFields(error.message).filter((key) => key in FIELDS);
  const open = error.code === "unreadable-file" && !HOPELESS.test(error.message);
  // A workbook's fault may be only that of the sheet that was picked.
  if (/\.(xls[xmb]?|ods)$/i.test(name) && !advised.includes("encoding"))
    return open || /\bsheet\b/.test(error.message) ? ["sheet", "header_row"] : [];
  const text = !/\.(parquet|pq|dta|z?sav|por|sas7bdat|xpt)$/i.test(name);
  return advised.length || !open || !text ? advised : ["encoding", "delimiter", "header_row"];
}

/** The line of a row that does not fit the table. @param {unknown} error */
const faultyLine = (error) =>
  error instanceof Refusal ? error.message.match(/^There \w+ [\d,]+ fields? on line (\d+)/)?.[1] : undefined;

/** Nothing, if no option could help.
 * @param {File} file @param {unknown} error @param {State} tried @param {(options: State) => void} onRetry
 */
export function retryForm(file, error, tried, onRetry) {
  const offered = new Set([...helpful(file, error), ...Object.keys(tried)]);
  if (!offered.size) return "";
  const options = { ...Object.fromEntries([...offered].map((key) => [key, ""])), ...tried };
  const controls = Object.entries(FIELDS)
    .filter(([key]) => offered.has(key))
    .map(([, field]) => field((changes) => Object.assign(options, changes)));
  for (const { show } of controls) show(options);
  const submit = el("button", { className: "button" }, "Try again");
  const form = el("form", { className: "retry", ariaLabel: "Try again" }, ...controls.map(({ node }) => node), submit);
  const line = faultyLine(error);
  const without = () => onRetry({ ...tried, skip_lines: `${tried.skip_lines ?? ""} ${line}`.trim() });
  if (line) form.append(button(`Leave out line ${line}`, without, ""));
  form.onsubmit = (event) => {
    event.preventDefault();
    onRetry(options);
  };
  return form;
}
