// The lab's controls. Each also reads its value from the state, where a URL may have put anything.
/** @import { Spec } from "../../ui/fields.js" */
import { button, div, el } from "../../lib/dom.js";
import { choice } from "../../ui/fields.js";
import { clamp } from "../maths/vectors.js";

let sliders = 0;

/** The nearest allowed number. @param {string | undefined} text
 * @param {{min: number, max: number, step?: number, initial: number}} range
 */
export function within(text, { min, max, step = 1, initial }) {
  const value = text && Number.isFinite(Number(text)) ? Number(text) : initial;
  return Number(clamp(Math.round(value / step) * step, min, max).toFixed(6));
}

/**
 * A slider may be built more than once, for exhibits that share it.
 * @param {{key: string, label: string, min: number, max: number, step?: number, initial: number,
 *   text?: (value: number) => string, when?: (state: State) => boolean}} spec
 * @returns {Setting & {read: (state: State) => number}}
 */
export function slider(spec) {
  const { key, label, min, max, step = 1, text = String } = spec;
  /** @param {State} state */
  const read = (state) => within(state[key], spec);
  return {
    keys: [key],
    read,
    build(store) {
      const input = el("input", { type: "range", id: `slider-${++sliders}` });
      Object.assign(input, { min, max, step });
      input.oninput = () => store.draft({ [key]: input.value });
      input.onchange = () => store.set({ [key]: input.value });
      const shown = el("span", { className: "value", ariaHidden: "true" });
      const name = div("row", el("label", { className: "name", htmlFor: input.id }, label), shown);
      const node = div("field", name, input);
      return {
        node,
        show(state, limits) {
          const most = Math.min(limits[key] ?? max, max);
          const value = Math.min(read(state), most);
          node.hidden = spec.when?.(state) === false;
          Object.assign(input, { max: most, value });
          shown.textContent = input.ariaValueText = text(value);
        },
      };
    },
  };
}

/**
 * A value that is not on the list reads as `initial`, or else as the first option. But where the options are rising
 * numbers and another control has cut them short, it reads as the last. Exhibits may share it.
 * @param {Spec & {initial?: string}} spec @param {Options | ((state: State) => Options)} options
 * @returns {Setting & {read: (state: State) => string}}
 */
export function menu(spec, options) {
  /** @param {State} state */
  function read(state) {
    const values = (Array.isArray(options) ? options : options(state)).map(([value]) => value);
    const beyond = !Array.isArray(options) && Number(state[spec.key] || Number.NaN) > Number(values.at(-1));
    return (
      [beyond ? values.at(-1) : state[spec.key], spec.initial].find((value) => value && values.includes(value)) ??
      values[0]
    );
  }
  let copies = 0;
  /** @param {string} value */
  const changes = (value) => ({ [spec.key]: value });
  /** Each copy has an id of its own. @param {Store} store */
  const build = (store) =>
    choice({ changes, ...spec, key: copies++ ? `${spec.key}-${copies}` : spec.key, value: read }, options)(store.set);
  return { keys: [spec.key], read, build };
}

/** A button. @param {string} label @param {string[]} keys @param {(state: State) => State} changes @returns {Setting} */
export const action = (label, keys, changes) => ({
  keys,
  build(store) {
    /** @type {State} */
    let shown = {};
    return {
      node: button(label, () => store.set(changes(shown)), ""),
      show(state) {
        shown = state;
      },
    };
  },
});

/** The number of the simulated sample. @param {State} state */
export const seedOf = (state) => within(state.sample, { min: 1, max: 1e9, initial: 1 });

export const newSample = action("New sample", ["sample"], (state) => ({ sample: String(seedOf(state) + 1) }));
