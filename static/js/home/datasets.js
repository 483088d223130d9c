import { get } from "../lib/api.js";
import { button, el, find } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { Latest } from "../lib/latest.js";
import { address } from "../lib/store.js";
import { pager } from "../ui/pager.js";
import { deleteOnceConfirmed } from "./deleting.js";
import { answerLink } from "./questions.js";

const PAGE = 6;

/** @param {DatasetEntry} dataset @param {() => void} onDelete */
function row({ id, name, rows, column_count, created, source }, onDelete) {
  const day = new Date(created).toLocaleDateString(undefined, { dateStyle: "medium" });
  return el(
    "li",
    {},
    el("a", { href: answerLink(id) ?? address("curve", { data: id }), title: name }, name),
    source ? el("span", { className: "tag" }, "Another reading") : "",
    el("span", { className: "note" }, `${counted(rows, "row")} × ${counted(column_count, "column")}`),
    el("time", { className: "note", dateTime: created }, day),
    Object.assign(button("Delete", onDelete), { ariaLabel: `Delete ${name}` }),
  );
}

/** Returns the function that lists them again. @param {(error: unknown) => void} onError */
export function listDatasets(onError) {
  const latest = new Latest(onError);
  const pages = pager("Datasets", PAGE, load);
  find("#library").append(pages.node);

  /** @param {DatasetEntry} dataset @param {number} offset */
  async function discard(dataset, offset) {
    if ((await deleteOnceConfirmed(dataset).catch(onError)) === "kept") return;
    find("#library-title").focus();
    load(offset);
  }

  /** @param {number} offset */
  function load(offset) {
    latest.run(async (signal) => {
      /** @type {DatasetPage} */
      const { datasets, total } = await get(`datasets?offset=${offset}&limit=${PAGE}`, signal);
      if (!datasets.length && offset) return load(offset - PAGE);
      find("#library").hidden = !total;
      find("#datasets").replaceChildren(...datasets.map((dataset) => row(dataset, () => discard(dataset, offset))));
      pages.show(offset, total);
    });
  }

  load(0);
  // Back may restore the page as it was before the last upload.
  addEventListener("pageshow", (event) => event.persisted && load(0));
  return () => load(0);
}
