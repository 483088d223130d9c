import { div, el } from "../lib/dom.js";

/**
 * @typedef {object} Section
 * @property {string} title
 * @property {Field[]} fields
 * @property {(state: State) => boolean} [when] Whether a section that folds applies.
 * @property {(state: State) => boolean} [unfolded] Makes the section fold away, unless this says it is in use.
 */

/** Fills the form, and returns the function that shows a state in it.
 * @param {HTMLElement} form @param {Section[]} sections @param {(changes: State, control: HTMLElement) => void} set
 */
export function buildForm(form, sections, set) {
  form.onsubmit = (event) => event.preventDefault();
  /** @type {((state: State) => void)[]} */
  const shows = [];
  for (const { title, fields, when, unfolded } of sections) {
    const body = div("fields");
    for (const field of fields) {
      const { node, show } = field((changes) => set(changes, node));
      body.append(node);
      shows.push(show);
    }
    if (!unfolded) {
      form.append(el("section", {}, el("h2", {}, title), body));
      continue;
    }
    const inUse = el("span", { className: "in-use", hidden: true }, "In use");
    const details = form.appendChild(el("details", {}, el("summary", {}, title, " ", inUse), body));
    shows.push((state) => {
      details.hidden = when?.(state) === false;
      // It opens as it comes into use. Shut again by hand, it stays so, and its heading still tells.
      details.open ||= unfolded(state) && inUse.hidden === true;
      inUse.hidden = !unfolded(state);
    });
  }
  return (/** @type {State} */ state) => {
    for (const show of shows) show(state);
  };
}
