// The controls that say which values of one column a condition matches.

import { div, el } from "../lib/dom.js";
import { cellText, isTime, secondsOf } from "../lib/times.js";
import { tickBox } from "../ui/fields.js";

/** @typedef {{node: HTMLElement, show: (condition: Condition) => void}} Tests */

/** @param {Column} column @param {(changes: Partial<Condition>) => void} change @returns {Tests} */
export function rangeTests(column, change) {
  const type =
    { date: "date", datetime: "datetime-local" }[String(column.type)] ?? (isTime(column) ? "text" : "number");
  const dated = column.type !== "number";
  /** What is no time is sent as it is, and the server says what is wrong with it. @param {string} text */
  const cell = (text) => (dated || Number.isNaN(secondsOf(text)) ? text : secondsOf(text));
  const ends = /** @type {const} */ ([
    ["at_least", "From", column.min],
    ["at_most", "To", column.max],
  ]).map(([key, name, end]) => {
    const input = el("input", {
      className: "input",
      type,
      step: "any",
      placeholder: cellText(column, end),
      ariaLabel: `${name}: ${column.name}`,
    });
    const commit = () => change({ [key]: input.value ? cell(input.value) : undefined });
    // A date field reports a change at each digit of its year.
    input[dated ? "onblur" : "onchange"] = commit;
    input.onkeydown = ({ key }) => void (key === "Enter" && dated && commit());
    const className = dated ? "field" : "field half";
    return { key, input, node: el("label", { className }, el("span", { className: "note" }, name), input) };
  });
  return {
    node: div("fields", ...ends.map(({ node }) => node)),
    show(condition) {
      for (const { key, input } of ends) input.value = cellText(column, condition[key]).replace(/Z$/, "");
    },
  };
}

/** A dataset lists a column's first labels only, so any other is typed.
 * @param {Column} column @param {(changes: Partial<Condition>) => void} change @returns {Tests}
 */
export function labelTests(column, change) {
  const levels = column.levels ?? [];
  const list = el("div", { className: "checklist", role: "group", ariaLabel: `Values of ${column.name}` });
  const other = el("input", {
    className: "input",
    placeholder: "Another value",
    ariaLabel: `Another value of ${column.name}`,
    hidden: column.distinct === levels.length,
  });
  const boxes = () => [...list.querySelectorAll("input")];
  const node = div("field", list, other);
  node.onchange = () => {
    const labels = boxes().flatMap(({ checked, value }) => (checked ? value : []));
    if (other.value) labels.push(other.value);
    other.value = "";
    change({ in: labels.length ? [...new Set(labels)] : undefined });
  };
  return {
    node,
    show(condition) {
      const chosen = condition.in?.map(String) ?? [];
      for (const value of new Set([...levels, ...chosen]))
        if (!boxes().some((box) => box.value === value)) list.append(tickBox(value));
      list.hidden = !list.firstChild;
      for (const box of boxes()) box.checked = chosen.includes(box.value);
    },
  };
}
