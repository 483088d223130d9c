/** @import { State } from "../types.js" */
import { ROOT } from "./api.js";

/** @param {string} page @param {State} state */
export function address(page, state) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(state)) if (value) query.set(key, value);
  return `${ROOT}/${page}?${query}`;
}

/** @returns {State} */
const fromUrl = () => Object.fromEntries(new URLSearchParams(location.search));

/** A page's one state object, kept in its URL so that reload and Back work. */
export class Store {
  state = fromUrl();
  /** @type {(state: State, draft: boolean) => void} */
  onChange = () => {};

  /** @param {string} page */
  constructor(page) {
    this.page = page;
    addEventListener("popstate", () => {
      this.state = fromUrl();
      this.onChange(this.state, false);
    });
  }

  /** A change that Back can undo. @param {State} changes */
  set(changes) {
    this.state = { ...this.state, ...changes };
    const url = address(this.page, this.state);
    if (url !== location.pathname + location.search) history.pushState(null, "", url);
    this.onChange(this.state, false);
  }

  /** A change in mid-gesture. It stays out of the URL, as browsers limit how often that may be written.
   * @param {State} changes
   */
  draft(changes) {
    this.state = { ...this.state, ...changes };
    this.onChange(this.state, true);
  }

  /** Fills in what the URL left out, without a step in the history. @param {State} defaults */
  start(defaults) {
    this.state = { ...defaults, ...this.state };
    history.replaceState(null, "", address(this.page, this.state));
    this.onChange(this.state, false);
  }
}
