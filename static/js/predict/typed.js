// New rows typed into a grid. In the URL, `new` is a list of rows as JSON, each with the cells that were changed.

import { columnOf, isNumber } from "../lib/columns.js";
import { button, div, el } from "../lib/dom.js";
import { rounded } from "../lib/format.js";
import { cellText, isTime, roughTime } from "../lib/times.js";
import { kept } from "../rows/kept.js";
import { table } from "../ui/table.js";

/** @typedef {Column & Partial<Pick<Input, "typical">> & {blank?: string}} Typed One that starts empty says what that means, in `blank`. */

/** With more columns than this, rows come only from a file. */
export const TYPED = 60;
/** With more levels than this, one is typed and not picked. */
const PICKED = 200;

/** The response, which a row may have in order to learn its centile. @param {Column} column @returns {Typed} */
export const observed = (column) => ({ ...column, typical: "", levels: undefined, blank: "Optional" });

/** A column that starts among the rows that the filter keeps, and still offers every level.
 * @param {Dataset} dataset @param {State} state @param {string | undefined} name @returns {Typed | undefined}
 */
export function startingIn(dataset, state, name) {
  const [whole, own] = [columnOf(dataset, name), columnOf(kept(dataset, state), name)];
  return whole?.levels ? { ...whole, typical: own?.levels?.[0] } : own;
}

/** @param {State} state @returns {Record<string, string>[]} */
export function typedRows(state) {
  try {
    return JSON.parse(state.new || "[]").map((/** @type {object} */ row) => ({ ...row }));
  } catch {
    // A mangled address leaves an empty grid, which the user can fill again.
    return [];
  }
}

/** @param {Record<string, string>[]} rows @returns {State} */
const withRows = (rows) => ({ new: rows.length ? JSON.stringify(rows) : "", new_data: "" });

/** One more row, like the last. @param {State} state */
export const withAnotherRow = (state) => withRows([...typedRows(state), typedRows(state).at(-1) ?? {}]);

/** A value to start from. A column of few values is more likely codes than measurements. @param {Typed} column */
function startOf(column) {
  const { typical, levels, mean, min, max, distinct } = column;
  if (typical != null || levels?.length) return levels ? String(typical ?? levels[0]) : cellText(column, typical);
  if (typeof mean !== "number" || distinct) return cellText(column, min);
  const range = Number(max) - Number(min);
  return isTime(column) ? roughTime(mean, range) : rounded(mean, range < Math.abs(mean) / 10 ? 8 : 3);
}

/** @param {Record<string, string>} row @param {Column} column */
const textOf = (row, column) => (Object.hasOwn(row, column.name) ? String(row[column.name]) : startOf(column));

/** @param {State} state @param {Column[]} columns @returns {[string, Cell[]][]} */
export const typedColumns = (state, columns) =>
  columns.map((column) => [
    column.name,
    typedRows(state).map((row) => {
      const text = textOf(row, column);
      return text ? (isNumber(column) && Number.isFinite(Number(text)) ? Number(text) : text) : null;
    }),
  ]);

/** @param {Pick<Store, "state" | "set">} store @param {() => void} onRemove */
export function typedGrid(store, onRemove) {
  const node = div("typed");
  /** @type {(HTMLInputElement | HTMLSelectElement)[][]} */
  let fields = [];
  /** @type {HTMLOutputElement[]} */
  let outputs = [];
  let built = "";

  /** One that starts empty may stay so. @param {Typed} column @param {number} index */
  function field(column, index) {
    const { name, levels = [], distinct } = column;
    const input =
      levels.length && levels.length === distinct && distinct <= PICKED
        ? el(
            "select",
            {},
            ...levels.map((level) => new Option(isTime(column) ? cellText(column, Number(level)) : level, level)),
          )
        : el("input", {
            className: "input",
            type: isNumber(column) && !isTime(column) ? "number" : "text",
            step: "any",
          });
    if (column.typical === "") input.setAttribute("placeholder", column.blank ?? "Typical");
    input.ariaLabel = `${name} in new row ${index + 1}`;
    input.onchange = () => {
      const rows = typedRows(store.state);
      store.set(withRows(rows.with(index, { ...rows[index], [name]: input.value })));
    };
    return input;
  }

  /** @param {number} index */
  function remover(index) {
    const remove = button("×", () => {
      store.set(withRows(typedRows(store.state).toSpliced(index, 1)));
      onRemove();
    });
    return Object.assign(remove, { ariaLabel: `Remove new row ${index + 1}` });
  }

  /** @param {State} state @param {Column[]} columns */
  function show(state, columns) {
    const rows = typedRows(state);
    // The grid is rebuilt only when its shape changes, so that typing and tabbing are not interrupted.
    const outline = JSON.stringify([rows.length, columns.map(({ name }) => name)]);
    if (outline !== built) {
      built = outline;
      fields = rows.map((_, i) => columns.map((column) => field(column, i)));
      outputs = rows.map(() => el("output"));
      const headings = ["Row", ...columns.map(({ name }) => name), "Prediction"];
      const lines = fields.map((own, i) => [el("span", {}, String(i + 1), remover(i)), ...own, outputs[i]]);
      node.replaceChildren(rows.length ? table("New rows", headings, lines) : "");
    }
    for (const [i, own] of fields.entries())
      for (const [j, input] of own.entries())
        if (input !== document.activeElement || input.localName === "select") input.value = textOf(rows[i], columns[j]);
  }

  /** @param {(index: number) => (Node | string)[]} words */
  function answer(words) {
    for (const [i, output] of outputs.entries()) output.replaceChildren(...words(i));
  }
  return { node, show, answer };
}
