// Deletes a dataset, after saying what will stay.
import { datasetRoute, get, remove } from "../lib/api.js";
import { div, el, find, footnote } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { fullName } from "../reading/files.js";
import { confirmed } from "../ui/confirm.js";

const ELSEWHERE =
  "Saved models stay until you delete them, and the results of jobs for up to a day. Both may hold values from its rows.";

/** @param {number} others @param {boolean} all */
function fateOfFile(others, all) {
  if (!others) return "Batten's copy of the data goes with it.";
  const readings = counted(others, "other reading");
  if (all) return `Batten's copy of the file goes too, with its ${readings}.`;
  return `Batten's copy of the file stays, with every row, for its ${readings}.`;
}

/** @param {import("../reading/files.js").Listed} dataset @returns {Promise<"kept" | "deleted">} */
export async function deleteOnceConfirmed(dataset) {
  const route = datasetRoute(dataset.id);
  /** @type {Dataset} */
  const { other_readings: others = [] } = await get(route);
  // A double click asks twice.
  if (find("#confirm").hasAttribute("open")) return "kept";
  const fate = el("p", { ariaLive: "polite" }, fateOfFile(others.length, false));
  const all = el("input", { type: "checkbox" });
  all.onchange = () => fate.replaceChildren(fateOfFile(others.length, all.checked));
  const offer = el("label", { className: "check" }, all, el("span", {}, "Delete all readings of this file"));
  const stays = div("stays", fate, ...(others.length ? [offer] : []), footnote(ELSEWHERE));
  find("#confirm .actions").before(stays);
  const agreed = await confirmed(fullName(dataset));
  stays.remove();
  if (!agreed) return "kept";
  await remove(route + (all.checked ? "?readings=all" : ""));
  return "deleted";
}
