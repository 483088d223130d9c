// Leaving rows out by hand: a tick on each row of a table, and one button for all that are ticked.
/** @import { Reread } from "./options.js" */

import { button, div, el } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { single } from "../lib/pressing.js";

// They go in the request's address, which cannot be of any length.
const MOST = 500;

/** The ticks are one stop for the Tab key, and the arrows move among them. @param {HTMLInputElement[]} boxes */
function rove(boxes) {
  for (const [i, box] of boxes.entries()) {
    box.tabIndex = i ? -1 : 0;
    box.onfocus = () => {
      for (const other of boxes) other.tabIndex = other === box ? 0 : -1;
    };
    box.onkeydown = (event) => {
      const next = { ArrowUp: boxes[i - 1], ArrowDown: boxes[i + 1], Home: boxes[0], End: boxes.at(-1) }[event.key];
      if (next) event.preventDefault();
      next?.focus();
    };
  }
}

/** Ticks last from one page of rows or columns to the next. @param {Dataset} dataset @param {Reread} reread */
export function rowTicks(dataset, reread) {
  /** Counted from 0. @type {Set<number>} */
  const ticked = new Set();
  const leave = button(
    "",
    single(() => reread(dataset.options, (message) => node.append(message), [...ticked])),
    "forward",
  );
  const hint = el("span", { className: "note" });
  const node = div("tools leaving", leave, hint);
  node.hidden = Boolean(dataset.imported);

  function tell() {
    const many = ticked.size > MOST;
    Object.assign(leave, {
      hidden: !ticked.size,
      disabled: many,
      textContent: `Leave out ${counted(ticked.size, "row")}`,
    });
    hint.textContent = many ? `At most ${MOST} at a time.` : ticked.size ? "" : "Tick rows to leave them out.";
  }

  /** @param {Element} cell The first of its row. @param {number} row */
  function tick(cell, row) {
    const box = el("input", { type: "checkbox", checked: ticked.has(row), ariaLabel: `Row ${number(row + 1)}` });
    box.onchange = () => {
      ticked[box.checked ? "add" : "delete"](row);
      tell();
    };
    // The number is drawn by the style, so that cells that are copied come without it.
    const label = el("label", { className: "tick" }, box);
    label.dataset.row = String(row + 1);
    cell.prepend(label);
    return box;
  }

  /** @template {HTMLElement} Table @param {Table} table @param {number} first Its first row. */
  function addTo(table, first) {
    if (dataset.imported) return table;
    const boxes = [...table.querySelectorAll("td:first-child")].map((cell, i) => tick(cell, first + i));
    table.classList.add("ticking");
    table.style.setProperty("--digits", String(String(first + boxes.length).length));
    rove(boxes);
    return table;
  }

  tell();
  return { node, addTo };
}
