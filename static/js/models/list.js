// The saved models, each name once.
import { get } from "../lib/api.js";
import { loadCapabilities } from "../lib/capabilities.js";
import { el, find } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { address } from "../lib/store.js";
import { pager } from "../ui/pager.js";
import { kindOf } from "./words.js";

const PAGE = 8;

/** @param {(id: string) => void} open @param {() => void} refresh */
export function modelList(open, refresh) {
  let offset = 0;
  let drawn = "";
  const list = find("#names");
  const pages = pager("Models", PAGE, (next) => {
    offset = next;
    refresh();
  });
  list.after(pages.node);

  /** @param {ModelEntry} model */
  function row(model) {
    const link = el(
      "a",
      { href: address("models", { model: model.id }), title: model.name },
      el("strong", {}, model.name),
      el("span", { className: "note" }, counted(model.versions, "version")),
      el("span", { className: "note" }, kindOf(model)),
    );
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      open(model.id);
    };
    return el("li", {}, link);
  }

  /** The models on show. @param {AbortSignal} signal @returns {Promise<ModelEntry[]>} */
  async function load(signal) {
    /** @type {[ModelPage, unknown]} */
    const [{ models, total }] = await Promise.all([
      get(`models?latest=true&offset=${offset}&limit=${PAGE}`, signal),
      loadCapabilities(),
    ]);
    if (!models.length && offset) {
      offset -= PAGE;
      return load(signal);
    }
    // Links that stay keep the keyboard's place.
    if (JSON.stringify(models) !== drawn) list.replaceChildren(...models.map(row));
    drawn = JSON.stringify(models);
    pages.show(offset, total);
    return models;
  }

  /** @param {string | undefined} name */
  function mark(name) {
    for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.title === name ? "true" : null;
  }
  return { load, mark };
}
