// A logger's fault codes: those that were made missing, and those that the user kept.
/** @import { Action, Topic } from "./finding.js" */
import { counted, joined, number } from "../lib/format.js";
import { namesOf } from "../lib/reading.js";
import { cellList } from "./cells.js";
import { choices, finding, topic } from "./finding.js";
import { columnOptions, withColumns } from "./options.js";

/** @param {Dataset} dataset @param {Column} column @param {Column[]} all That have any. @param {Action} action */
function madeMissing(dataset, column, all, action) {
  const faults = /** @type {Faults} */ (column.faults);
  /** @param {Column[]} columns */
  const keep = (columns) => () => withColumns(dataset, columns, () => ({ fault_codes: false }));
  const every =
    all.length > 1 && column === all[0] ? action(`Keep in all ${number(all.length)} columns`, keep(all)) : "";
  return finding(
    false,
    `“${column.name}” has ${counted(faults.count, "fault code")}`,
    `Loggers write ${joined(faults.codes.map(String))} when they have no reading, so it is treated as missing.`,
    cellList(dataset, faults),
    choices(action("Keep as values", keep([column]), `Keep as values in ${column.name}`), every),
  );
}

/** @param {Dataset} dataset @param {Column[]} columns @param {Action} action */
function kept(dataset, columns, action) {
  const again = () => ({ ...withColumns(dataset, columns, () => ({ fault_codes: null })), fault_codes: null });
  const note = `They are values in ${columns.length ? namesOf(columns) : "every column"}.`;
  return finding(false, "You kept the fault codes", note, choices(action("Treat as missing again", again)));
}

/** @param {Dataset} dataset @param {Action} action @returns {Topic[]} */
export function faultCodes(dataset, action) {
  const faulty = dataset.columns.filter(({ faults }) => faults);
  const count = faulty.reduce((sum, { faults }) => sum + (faults?.count ?? 0), 0);
  const codes = joined([...new Set(faulty.flatMap(({ faults }) => faults?.codes.map(String) ?? []))], 3);
  const own = columnOptions(dataset);
  const spared = dataset.columns.filter(({ name }) => own.get(name)?.fault_codes === false);
  const says = `made ${counted(count, "fault code")} (${codes}) missing`;
  const choice = spared.length || dataset.options.fault_codes === false ? [spared] : [];
  return [
    ...topic(faulty, says, (column) => madeMissing(dataset, column, faulty, action)),
    ...topic(choice, "you kept the fault codes", (columns) => kept(dataset, columns, action)),
  ];
}
