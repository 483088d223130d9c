// The order of a graded response's levels, which the user may change.

import { familyOf } from "../lib/capabilities.js";
import { button, div, el, footnote } from "../lib/dom.js";

/** Those that the last fit used, and the response that they belong to. @type {{y?: string, levels: string[]}} */
let fitted = { levels: [] };
let redraw = () => {};

/** Those that the user set. @param {State} state @returns {string[] | undefined} */
export function levelsOf(state) {
  if (!state.levels || !familyOf(state).ordered) return undefined;
  try {
    const levels = JSON.parse(state.levels);
    if (Array.isArray(levels)) return levels.map(String);
  } catch {}
  throw new Error("The order of levels in the address is damaged. Choose the response again.");
}

/** @param {object} result @param {State} state */
export function reportLevels(result, { y }) {
  if ("levels" in result && Array.isArray(result.levels)) fitted = { y, levels: result.levels };
  redraw();
}

/** @type {Field} */
export const levelsField = (set) => {
  const list = el("ol", { className: "levels", ariaLabel: "Order of levels" });
  const node = div("field", el("span", { className: "name" }, "Order of levels"), list, footnote("Lowest first."));
  /** The level that was moved last, and its button, which keeps the focus. @type {[string, number] | undefined} */
  let moved;

  /** @param {string[]} levels @param {number} place */
  function item(levels, place) {
    const moves = [-1, 1].map((step) => {
      const move = button(step < 0 ? "↑" : "↓", () => {
        moved = [levels[place], step];
        set({ levels: JSON.stringify(levels.with(place, levels[place + step]).with(place + step, levels[place])) });
      });
      move.ariaLabel = `Move ${levels[place]} ${step < 0 ? "earlier" : "later"}`;
      move.disabled = !(place + step in levels);
      if (moved?.[0] === levels[place] && moved[1] === step) queueMicrotask(() => move.focus());
      return move;
    });
    return el("li", {}, el("span", {}, levels[place]), ...moves);
  }

  /** @param {State} state */
  function show(state) {
    redraw = () => show(state);
    /** @type {string[]} */
    let levels = fitted.y === state.y ? fitted.levels : [];
    try {
      levels = levelsOf(state) ?? levels;
    } catch {}
    node.hidden = !familyOf(state).ordered || !levels.length;
    if (list.dataset.shown === JSON.stringify(levels)) return;
    list.dataset.shown = JSON.stringify(levels);
    list.replaceChildren(...levels.map((_, place) => item(levels, place)));
    moved = undefined;
  }
  return { node, show };
};
