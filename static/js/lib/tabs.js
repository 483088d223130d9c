// The links between a dataset's pages.
/** @import { State } from "../types.js" */
import { find } from "./dom.js";
import { address } from "./store.js";

/** @param {(string | undefined)[]} parts */
const key = (...parts) => JSON.stringify(parts);

/** @param {string} page @param {State} state */
export function rememberFit(page, state) {
  sessionStorage.setItem(key(page, state.data, state.y), address(page, state));
  sessionStorage.setItem(key(state.data), JSON.stringify({ page, state }));
}

/** @param {string} data @returns {{page: string, state: State} | null} */
export const lastFit = (data) => JSON.parse(sessionStorage.getItem(key(data)) ?? "null");

/** Each tab returns to where it was left, as long as the response is the same. @param {State} state */
export function linkTabs({ data, y, family, event, weights, offset }) {
  for (const link of find("#tabs").querySelectorAll("a")) {
    const tab = link.dataset.page ?? "";
    const fresh = address(tab, tab === "table" ? { data } : { data, y, family, event, weights, offset });
    link.href = sessionStorage.getItem(key(tab, data, y)) ?? fresh;
  }
}
