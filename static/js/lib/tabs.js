// The links between a dataset's pages.
import { isCensored, NO_FOLLOW_UP } from "../family/follow-up.js";
import { familyOf } from "./capabilities.js";
import { find } from "./dom.js";
import { address, queryOf, stateOf } from "./store.js";

const RESPONSE = [
  "y",
  "family",
  "event",
  "levels",
  "weights",
  "trials",
  "failures",
  "offset",
  "log_offset",
  ...Object.keys(NO_FOLLOW_UP),
];
const CARRIED = ["data", ...RESPONSE, "where", "missing", "noise", "subject", "series", "dispersion", "spread"];

const FOR_CLASSES = new Map([
  ["curve", "additive"],
  ["groups", "additive"],
  ["subset", "path"],
]);

const FOR_TIMES = new Map([
  ["subset", "path"],
  ["adaptive", "additive"],
]);

// Behind a proxy, other programs may share the storage.
const OURS = "batten ";

/** @param {(string | undefined)[]} parts */
const key = (...parts) => OURS + JSON.stringify(parts);

/** A fit's settings name columns and labels. */
export function forgetFits() {
  for (const name of Object.keys(sessionStorage)) if (name.startsWith(OURS)) sessionStorage.removeItem(name);
}

/** @param {string} page @param {State} state */
export function rememberFit(page, state) {
  sessionStorage.setItem(key(page, state.data, state.y, state.family ?? ""), queryOf({ ...state, zoom: "" }));
  sessionStorage.setItem(key(state.data), JSON.stringify({ page, state }));
}

/** @param {string} data @returns {{page: string, state: State} | null} */
export const lastFit = (data) => JSON.parse(sessionStorage.getItem(key(data)) ?? "null");

/** The settings that go with the user from page to page. @param {State} state @returns {State} */
export const carried = (state) => Object.fromEntries(CARRIED.map((key) => [key, state[key]]));

/** Where a response of classes or of times is fitted, if this page cannot. @param {string} page @param {State} state */
export const homeOf = (page, state) =>
  isCensored(state) ? FOR_TIMES.get(page) : familyOf(state).categorical && FOR_CLASSES.get(page);

/** Each tab returns to where it was left, as long as the response and its family are the same. The rows, the order of
 * levels and the follow-up are always those of this page.
 * @param {State} state
 */
export function linkTabs(state) {
  const { data, y, family, where, levels, status, event, start, since, until, strata, horizons } = state;
  const own = { where, levels, ...(isCensored(state) && { status, event, start, since, until, strata, horizons }) };
  for (const link of find("#tabs").querySelectorAll("a")) {
    const tab = link.dataset.page ?? "";
    const left = sessionStorage.getItem(key(tab, data, y, family ?? ""));
    link.href = address(tab, tab === "table" ? { data } : left ? { ...stateOf(left), ...own } : carried(state));
  }
}
