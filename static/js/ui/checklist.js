import { button, div, el, footnote } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { LISTED, matching, searchBox, tickBox } from "./fields.js";

/** So few are found sooner by eye. */
const FEW = 12;

/**
 * Picks many names, with a filter. All and None act on every match, whether or not it is listed.
 * @param {{label: string, offered: (state: State) => string[], chosen: (state: State) => string[], changes: (names: Set<string>) => State}} spec
 * @returns {Field}
 */
export const checklist = (spec) => (set) => {
  /** @type {string[]} */
  let offered = [];
  /** @type {string[]} */
  let listed = [];
  /** @type {Set<string>} */
  let chosen = new Set();
  const filter = searchBox("Filter", `Filter the ${spec.label.toLowerCase()}`);
  filter.oninput = draw;
  const list = el("div", { className: "checklist", role: "group", ariaLabel: spec.label });
  const count = footnote();

  /** @param {string[]} names @param {boolean} on */
  function mark(names, on) {
    for (const name of names) chosen[on ? "add" : "delete"](name);
    set(spec.changes(chosen));
  }

  function draw() {
    const matches = matching(offered, filter.value);
    const first = matches.slice(0, LISTED);
    // Rebuilding the same list would take the keyboard's focus away.
    if (JSON.stringify(first) !== JSON.stringify(listed)) list.replaceChildren(...first.map(tickBox));
    listed = first;
    for (const box of list.querySelectorAll("input")) {
      box.checked = chosen.has(box.value);
      box.onchange = () => mark([box.value], box.checked);
    }
    const more = matches.length > LISTED ? ` Filter to reach those past the first ${LISTED}.` : "";
    count.textContent = `${number(chosen.size)} of ${number(offered.length)} chosen.${matches.length ? more : " None match."}`;
  }

  const head = div(
    "row",
    el("span", { className: "name" }, spec.label),
    button("All", () => mark(matching(offered, filter.value), true)),
    button("None", () => mark(matching(offered, filter.value), false)),
  );
  return {
    node: div("field", head, filter, list, count),
    show(state) {
      offered = spec.offered(state);
      chosen = new Set(spec.chosen(state));
      filter.hidden = offered.length <= FEW && !filter.value;
      draw();
    },
  };
};
