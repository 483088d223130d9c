import { ROOT } from "./api.js";

/** @param {State} state */
export function queryOf(state) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(state)) if (value) query.set(key, value);
  return String(query);
}

/** @param {string} query @returns {State} */
export const stateOf = (query) => Object.fromEntries(new URLSearchParams(query));

/** @param {string} page @param {State} state */
export const address = (page, state) => `${ROOT}/${page}?${queryOf(state)}`;

const fromUrl = () => stateOf(location.search);

/** A zoom is the plots' own affair, and asks for no fit. @param {State} state */
const settingsOf = (state) => queryOf({ ...state, zoom: "" });

/** A page's one state object, kept in its URL so that reload and Back work. */
export class Store {
  state = fromUrl();
  /** Whether Back would undo the last change. */
  undoable = false;
  /** @type {(state: State, draft: boolean) => void} */
  onChange = () => {};

  /** @param {string} page */
  constructor(page) {
    this.page = page;
    addEventListener("popstate", () => {
      const before = this.state;
      this.state = fromUrl();
      this.undoable = false;
      const zoomed = (before.zoom ?? "") !== (this.state.zoom ?? "") && settingsOf(before) === settingsOf(this.state);
      if (!zoomed) this.onChange(this.state, false);
    });
  }

  /** A change that Back can undo. It is bound, to be handed to a control. @param {State} changes */
  set = (changes) => {
    this.note(changes);
    this.onChange(this.state, false);
  };

  /** A step in the history for what is on the page already. @param {State} changes */
  note(changes) {
    this.state = { ...this.state, ...changes };
    const url = address(this.page, this.state);
    if (url === location.pathname + location.search) return;
    history.pushState(null, "", url);
    this.undoable = true;
  }

  /** A change in mid-gesture. It stays out of the URL, as browsers limit how often that may be written.
   * @param {State} changes
   */
  draft(changes) {
    this.state = { ...this.state, ...changes };
    this.onChange(this.state, true);
  }

  /** Rewrites the present step of the history, and redraws nothing. @param {State} changes */
  replace(changes) {
    this.state = { ...this.state, ...changes };
    history.replaceState(null, "", address(this.page, this.state));
  }

  /** Fills in what the URL left out, without a step in the history. @param {State} defaults */
  start(defaults) {
    this.replace({ ...defaults, ...this.state });
    this.onChange(this.state, false);
  }
}
