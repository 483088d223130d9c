// The dataset's warnings that no other card tells of, whether or not the page knows their codes.
/** @import { Action, Topic } from "./finding.js" */
import { unitOf } from "../lib/reading.js";
import { plainly } from "../lib/wording.js";
import { warningTitle } from "../ui/messages.js";
import { choices, finding, topic } from "./finding.js";
import { withLines } from "./options.js";

const TOLD = [
  ...["rows-skipped", "no-header", "header-assumed"],
  ...["ambiguous-date", "ambiguous-number", "dirty-cells", "labels-merged", "fault-codes"],
];

/** @param {Dataset} dataset @param {Notice} notice @param {Action} action */
function card(dataset, notice, action) {
  const line = notice.code === "totals-kept" && Number(notice.message.match(/' on (?:line|row) (\d+)/)?.[1]);
  const undo = line
    ? action(`Leave out ${unitOf(dataset)} ${line}`, () => withLines(dataset, [line], "skip_lines"))
    : "";
  return finding(false, warningTitle(notice), plainly(notice.message), choices(undo));
}

/** @param {Dataset} dataset @param {Action} action @returns {Topic[]} */
export function otherWarnings(dataset, action) {
  const untold = dataset.warnings.filter(({ code }) => !TOLD.includes(code));
  return [...new Set(untold.map(warningTitle))].flatMap((title) => {
    const alike = untold.filter((notice) => warningTitle(notice) === title);
    return topic(alike, title.toLowerCase(), (notice) => card(dataset, notice, action));
  });
}
