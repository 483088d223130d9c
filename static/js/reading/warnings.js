// The dataset's warnings that no other card tells of, whether or not the page knows their codes.
/** @import { Action, Topic } from "./finding.js" */
import { unitOf } from "../lib/reading.js";
import { plainly } from "../lib/wording.js";
import { warningTitle } from "../ui/messages.js";
import { choices, finding, topic } from "./finding.js";
import { withColumns, withLines } from "./options.js";

const TOLD = ["rows-skipped", "no-header", "header-assumed"];
/** These have their own cards if any column has the fact behind them. @type {Map<string, keyof Column>} */
const FACTS = new Map([
  ["ambiguous-date", "question"],
  ["ambiguous-number", "question"],
  ["dirty-cells", "dirty"],
  ["labels-merged", "merged"],
  ["fault-codes", "faults"],
]);

/** The column of cells such as Jan-21, which may be months or days with no year.
 * @param {Dataset} dataset @param {Notice} notice
 */
const yearless = ({ columns }, { code, message }) =>
  code === "ambiguous-date" && columns.find(({ remark, question }) => remark === message && !question);

/** @param {Dataset} dataset @param {Notice} notice */
function isTold(dataset, notice) {
  const fact = FACTS.get(notice.code);
  return fact
    ? dataset.columns.some((column) => column[fact]) && !yearless(dataset, notice)
    : TOLD.includes(notice.code);
}

/** @param {Dataset} dataset @param {Notice} notice @param {Action} action */
function remedies(dataset, notice, action) {
  const line = notice.code === "totals-kept" && Number(notice.message.match(/' on (?:line|row) (\d+)/)?.[1]);
  if (line) return [action(`Leave out ${unitOf(dataset)} ${line}`, () => withLines(dataset, [line], "skip_lines"))];
  const column = yearless(dataset, notice);
  if (!column) return [];
  /** @param {Column["type"]} type */
  const as = (type) => () => withColumns(dataset, [column], () => ({ type }));
  return [action("Read as months", as("date")), action("Use as categories", as("category"))];
}

/** @param {Dataset} dataset @param {Notice} notice @param {Action} action */
const card = (dataset, notice, action) =>
  finding(false, warningTitle(notice), plainly(notice.message), choices(...remedies(dataset, notice, action)));

/** @param {Dataset} dataset @param {Action} action @returns {Topic[]} */
export function otherWarnings(dataset, action) {
  const untold = dataset.warnings.filter((notice) => !isTold(dataset, notice));
  return [...new Set(untold.map(warningTitle))].flatMap((title) => {
    const alike = untold.filter((notice) => warningTitle(notice) === title);
    return topic(alike, title.toLowerCase(), (notice) => card(dataset, notice, action));
  });
}
