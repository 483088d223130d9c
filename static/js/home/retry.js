// Another try at a refused file, with the options that the refusal suggests.
import { el } from "../lib/dom.js";
import { CHOICES, LABELS, suggestedOptions } from "../lib/reading.js";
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

/** Nothing, if no option could help.
 * @param {File} file @param {unknown} error @param {State} tried @param {(options: State) => void} onRetry
 */
export function retryForm(file, error, tried, onRetry) {
  const offered = new Set([...suggestedOptions(error), ...Object.keys(tried)]);
  if (!offered.size) return "";
  // A workbook's fault may be only that of the sheet that was picked.
  if (/\.(xls[xmb]?|ods)$/i.test(file.name) && !offered.has("encoding")) offered.add("sheet");
  const options = { ...Object.fromEntries([...offered].map((key) => [key, ""])), ...tried };
  const controls = Object.entries(FIELDS)
    .filter(([key]) => offered.has(key))
    .map(([, field]) => field((changes) => Object.assign(options, changes)));
  for (const { show } of controls) show(options);
  const submit = el("button", { className: "button" }, "Try again");
  const form = el("form", { className: "retry", ariaLabel: "Try again" }, ...controls.map(({ node }) => node), submit);
  form.onsubmit = (event) => {
    event.preventDefault();
    onRetry(options);
  };
  return form;
}
