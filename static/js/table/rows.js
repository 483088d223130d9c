// The table's rows, a page at a time. In the URL, `row` is one of those on show, counted from 1.
import { find } from "../lib/dom.js";
import { rowTicks } from "../reading/ticks.js";
import { pager } from "../ui/pager.js";
import { firstRows, ROWS } from "../ui/rows.js";

/** @param {Store} store @param {import("../reading/options.js").Reread} reread */
export function rowsCard(store, reread) {
  const input = /** @type {HTMLInputElement} */ (find("#row-number"));
  const pages = pager("Rows", ROWS, (first) => store.set({ row: String(first + 1) }));
  /** @type {{id: string, ticks: ReturnType<typeof rowTicks>} | undefined} */
  let shown;
  let sought = false;
  find("#rows").append(pages.node);
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || !input.value || !input.reportValidity()) return;
    event.preventDefault();
    sought = true;
    store.set({ row: input.value });
  };

  /** Fetches the page that has `row`, and returns the function that shows it.
   * @param {Dataset} dataset @param {number} row @param {number} offset @param {number} count @param {AbortSignal} signal
   */
  async function load(dataset, row, offset, count, signal) {
    const wanted = Math.min(Math.max(Math.floor(row), 1), dataset.rows) - 1;
    const first = wanted - (wanted % ROWS);
    const table = await firstRows(dataset, offset, count, signal, first);
    return () => {
      const { scrollTop, scrollLeft } = find("#rows .scroll");
      const leaving = shown?.id !== dataset.id && find("#rows .leaving").contains(document.activeElement);
      if (shown?.id !== dataset.id) {
        shown = { id: dataset.id, ticks: rowTicks(dataset, reread) };
        find("#rows .leaving").replaceWith(shown.ticks.node);
      }
      find("#rows .scroll").replaceWith(shown.ticks.addTo(table, first));
      pages.show(first, dataset.rows);
      Object.assign(input, { hidden: dataset.rows <= ROWS, max: dataset.rows });
      if (sought) table.querySelectorAll("input")[wanted - first]?.focus();
      else if (leaving) {
        // Whoever has left out a row goes on from the same place.
        table.scrollTo(scrollLeft, scrollTop);
        table.focus({ preventScroll: true });
      }
      sought = false;
    };
  }
  return { load };
}
