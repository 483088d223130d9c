// Controls. Each is built once, shows its part of the state, and reports changes; none keeps a setting of its own.
import { div, el, footnote } from "../lib/dom.js";
import { number } from "../lib/format.js";

/**
 * @typedef {{node: HTMLElement, show: (state: State) => void}} Control
 * @typedef {(set: (changes: State) => void) => Control} Field
 * @typedef {[value: string, text: string][]} Options
 * @typedef {object} Spec
 * @property {string} key The setting's name in the state.
 * @property {string} label
 * @property {(state: State) => string} [called] Its label, if that depends on the state.
 * @property {string} [help]
 * @property {string} [exhausted] Why a choice of columns is disabled, once all are barred.
 * @property {boolean} [half] Takes half a row.
 * @property {(state: State) => boolean} [when] Whether it applies.
 * @property {(state: State) => string} [value] What to show, if not simply the setting.
 * @property {(state: State) => NumberRange | undefined} [range] A number's limits and default, from the server.
 * @property {(value: string) => State} [changes] What a new value changes, if not only the setting.
 */

/** The most names that a list shows at once. */
export const LISTED = 200;

/**
 * @param {Spec} spec @param {HTMLInputElement | HTMLSelectElement} input
 * @param {(value: string, state: State) => void} display @param {HTMLElement[]} [before]
 * @returns {Field}
 */
function field(spec, input, display, before = []) {
  return (set) => {
    input.id = `field-${spec.key}`;
    input.onchange = () => set(spec.changes?.(input.value) ?? { [spec.key]: input.value });
    const help = el("p", { className: "note", id: `${input.id}-help` }, spec.help ?? "");
    input.setAttribute("aria-describedby", help.id);
    const label = el("label", { className: "name", htmlFor: input.id }, spec.label);
    const node = el("div", { className: spec.half ? "field half" : "field" }, label, ...before, input, help);
    /** @param {State} state */
    const show = (state) => {
      node.hidden = spec.when?.(state) === false;
      if (spec.called) label.textContent = spec.called(state);
      if (!node.hidden) display(spec.value?.(state) ?? state[spec.key] ?? "", state);
    };
    return { node, show };
  };
}

/** @param {HTMLSelectElement} select @param {Options} options @param {string} value */
function fill(select, options, value) {
  const same =
    options.length === select.length &&
    options.every(([key, text], i) => select.options[i].value === key && select.options[i].textContent === text);
  if (!same) select.replaceChildren(...options.map(([key, text]) => new Option(text, key)));
  select.selectedIndex = Math.max(
    options.findIndex(([key]) => key === value),
    0,
  );
}

/** The first option is the default. @param {Spec} spec @param {Options | ((state: State) => Options)} options */
export function choice(spec, options) {
  const select = el("select");
  return field(spec, select, (value, state) => fill(select, Array.isArray(options) ? options : options(state), value));
}

/** @param {Spec} spec @param {Partial<HTMLInputElement>} [attributes] */
export function entry(spec, attributes = {}) {
  const input = el("input", { className: "input", type: "number", autocomplete: "off", ...attributes });
  return field(spec, input, (value, state) => {
    input.value = value;
    if (!spec.range) return;
    const range = spec.range(state);
    const placeholder = range?.default ?? attributes.placeholder ?? "Auto";
    Object.assign(input, { min: range?.at_least ?? range?.above ?? "", max: range?.at_most ?? "", placeholder });
  });
}

/** @param {Spec & {ticked?: boolean | (() => boolean)}} spec `ticked` is how it starts. @returns {Field} */
export const toggle = (spec) => (set) => {
  const ticked = () => (typeof spec.ticked === "function" ? spec.ticked() : Boolean(spec.ticked));
  const changed = () => (ticked() ? "no" : "yes");
  const onchange = () => set({ [spec.key]: input.checked === ticked() ? "" : changed() });
  const input = el("input", { type: "checkbox", onchange });
  const help = spec.help ? footnote(spec.help) : "";
  const node = div("field", el("label", { className: "check" }, input, spec.label), help);
  return {
    node,
    show: (state) => {
      node.hidden = spec.when?.(state) === false;
      input.checked = (state[spec.key] === changed()) !== ticked();
    },
  };
};

/** One line of a list to tick. @param {string} value */
export const tickBox = (value) =>
  el("label", { className: "check", title: value }, el("input", { type: "checkbox", value }), el("span", {}, value));

/** @param {string} placeholder @param {string} ariaLabel */
export const searchBox = (placeholder, ariaLabel) =>
  el("input", { className: "input", type: "search", placeholder, ariaLabel });

/** @param {string[]} names @param {string} text */
export function matching(names, text) {
  const wanted = text.trim().toLowerCase();
  return names.filter((name) => name.toLowerCase().includes(wanted));
}

/**
 * Picks a column. Of very many, it lists only the first that match a search, which keeps the page quick.
 * @param {Spec} spec @param {Column[]} columns
 * @param {string | Options} [none] What having no column is called, if that is allowed; or the ways of having none.
 * @param {(state: State) => string[]} [barred] Those that have another part for now.
 */
export function columnChoice(spec, columns, none, barred) {
  const all = columns.map(({ name }) => name);
  let names = all;
  const select = el("select");
  const search = searchBox(`Search ${number(names.length)} columns`, `Search the columns for ${spec.label}`);
  search.oninput = () => display(select.value);
  /** @param {string} value @param {State} [state] */
  function display(value, state) {
    const out = state && barred?.(state);
    if (out) names = all.filter((name) => !out.includes(name));
    const listed = matching(names, search.value).slice(0, LISTED);
    /** @type {Options} */
    const others = Array.isArray(none) ? none : none || !value ? [["", none ?? "Choose a column"]] : [];
    if (!listed.includes(value) && others.every(([key]) => key !== value)) listed.unshift(value);
    /** @type {Options} */
    const options = listed.map((name) => [name, name]);
    fill(select, [...others, ...options], value);
    if (!spec.exhausted) return;
    select.disabled = !names.length;
    select.nextElementSibling?.replaceChildren(names.length ? (spec.help ?? "") : spec.exhausted);
  }
  const many = names.length > LISTED;
  return field({ ...spec, half: spec.half && !many }, select, display, many ? [search] : []);
}
