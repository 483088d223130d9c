// The datasets, a file at a time: the newest reading of each sheet, with the earlier ones folded under it.
/** @import { Listed, Readings } from "../reading/files.js" */
import { button, div, el, find, footnote } from "../lib/dom.js";
import { capitalised, counted, number } from "../lib/format.js";
import { Latest } from "../lib/latest.js";
import { address } from "../lib/store.js";
import { fullName, listFiles } from "../reading/files.js";
import { pager } from "../ui/pager.js";
import { renameInDialog } from "../ui/renaming.js";
import { deleteOnceConfirmed } from "./deleting.js";
import { answerLink } from "./questions.js";

const PAGE = 6;

/** @typedef {Record<string, (dataset: Listed) => void>} Changes By the text of their buttons. */

/** @param {string} created @param {boolean} earlier Its time of day may be all that tells it from the next. */
const when = (created, earlier) =>
  new Date(created).toLocaleString(undefined, { dateStyle: "medium", timeStyle: earlier ? "short" : undefined });

/** @param {Listed} dataset @param {Changes} changes */
function row(dataset, changes, earlier = false) {
  const { id, name, rows, column_count, created, told } = dataset;
  const buttons = Object.entries(changes).map(([text, change]) => {
    const ariaLabel = `${text} ${fullName(dataset)}`;
    return Object.assign(
      button(text, () => change(dataset)),
      { id: `${text}-${id}`, ariaLabel },
    );
  });
  const link = el("a", { href: answerLink(id) ?? address("curve", { data: id }), title: name }, name);
  return div(
    "entry",
    div("called", link, told ? footnote(capitalised(told)) : ""),
    el("span", { className: "note size" }, `${counted(rows, "row")} × ${counted(column_count, "column")}`),
    el("time", { className: "note", dateTime: created }, when(created, earlier)),
    div("row", ...buttons),
  );
}

/** @param {Readings} file @param {Changes} changes @param {Set<string>} unfolded */
function item({ current, earlier, older }, changes, unfolded) {
  const fold = el(
    "details",
    { open: earlier.some(({ id }) => unfolded.has(id)) },
    el("summary", {}, counted(earlier.length + older, "earlier reading")),
    ...earlier.map((one) => row(one, changes, true)),
    older ? footnote(`And ${number(older)} older, which show as these are deleted.`) : "",
  );
  fold.ontoggle = () => {
    for (const { id } of earlier) unfolded[fold.open ? "add" : "delete"](id);
  };
  return el("li", {}, ...current.map((one) => row(one, changes)), earlier.length ? fold : "");
}

/** Returns the function that lists them again. @param {(error: unknown) => void} onError */
export function listDatasets(onError) {
  const latest = new Latest(onError);
  const pages = pager("Files", PAGE, load);
  /** @type {Set<string>} */
  const unfolded = new Set();
  let shown = 0;
  find("#library").append(pages.node);

  /** @type {Changes} */
  const changes = {
    async Rename(dataset) {
      if (!(await renameInDialog(dataset))) return;
      await load(shown);
      document.getElementById(`Rename-${dataset.id}`)?.focus();
    },
    async Delete(dataset) {
      if ((await deleteOnceConfirmed(dataset).catch(onError)) === "kept") return;
      find("#library-title").focus();
      load(shown);
    },
  };

  /** @param {number} offset @returns {Promise<void>} */
  function load(offset) {
    return latest.run(async (signal) => {
      const { files, total } = await listFiles(offset, PAGE, signal);
      if (!files.length && offset) return load(offset - PAGE);
      find("#library").hidden = !total;
      find("#datasets").replaceChildren(...files.map((file) => item(file, changes, unfolded)));
      shown = offset;
      pages.show(offset, total);
    });
  }

  load(0);
  // Back may restore the page as it was before the last upload.
  addEventListener("pageshow", (event) => event.persisted && load(0));
  return () => load(0);
}
