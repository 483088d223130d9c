// The controls of a time to an event.

import { canGroup, columnOf, isAxis } from "../lib/columns.js";
import { button, el } from "../lib/dom.js";
import { choice, columnChoice, entry } from "../ui/fields.js";
import { canBeStatus, followUpColumns, isCensored, statusValues, strataOf, withStrata } from "./follow-up.js";

/** @param {Dataset} dataset */
export const statusField = (dataset) =>
  columnChoice(
    {
      key: "status",
      label: "Status",
      help: "How each time ended. Any value but the event is censored.",
      when: isCensored,
      changes: (status) => ({ status, event: "" }),
    },
    dataset.columns.filter(canBeStatus),
  );

/** There is no default, since the wrong one turns the fit upside down. @param {Dataset} dataset @param {State} state @returns {Options} */
export const statusOptions = (dataset, { status, event = "" }) =>
  [...new Set([...statusValues(columnOf(dataset, status)), event])].map((value) => [value, value || "Choose"]);

/** Those that are chosen, each with a way to remove it, and a list to add from. @param {Dataset} dataset @returns {Field} */
const strataField = (dataset) => (set) => {
  /** @type {string[]} */
  let chosen = [];
  const list = el("ul", { className: "strata", ariaLabel: "Strata" });
  const adder = choice(
    {
      key: "stratum",
      label: "Stratify by",
      help: "Each level gets its own baseline hazard, and no ratio.",
      changes: (name) => withStrata([...chosen, name]),
    },
    (state) => {
      const used = [state.y, ...followUpColumns(state)];
      const open = dataset.columns.filter((column) => canGroup(column) && !used.includes(column.name));
      return /** @type {Options} */ ([
        ["", chosen.length ? "Add a column" : "None"],
        ...open.map(({ name }) => [name, name]),
      ]);
    },
  )(set);
  const select = adder.node.querySelector("select");
  select?.before(list);

  /** @param {string} name */
  function item(name) {
    const remove = button("×", () => {
      set(withStrata(chosen.filter((one) => one !== name)));
      select?.focus();
    });
    remove.ariaLabel = remove.title = `Stop stratifying by ${name}`;
    return el("li", {}, el("span", {}, name), remove);
  }

  /** @param {State} state */
  function show(state) {
    chosen = strataOf(state);
    list.replaceChildren(...chosen.map(item));
    if (isCensored(state)) adder.show(state);
  }
  return { node: adder.node, show };
};

/** @param {string} key Another than `horizons`, for a second control on a page.
 * @param {(state: State) => string} [usual] What stands in for none.
 */
export const horizonsField = (key = "horizons", usual) =>
  entry(
    {
      key,
      label: "Risk by",
      help: "One or more times, with commas.",
      value: (state) => state.horizons || (usual?.(state) ?? ""),
      changes: (horizons) => ({ horizons }),
    },
    { type: "text" },
  );

/** @param {Dataset} dataset @returns {Section} */
export const followUpSection = (dataset) => ({
  title: "Follow-up",
  when: isCensored,
  unfolded: (state) => isCensored(state) && Boolean(state.start || state.since || state.until || state.strata),
  fields: [
    columnChoice(
      { key: "since", label: "Origin", help: "What the times count from. Dates give days.", when: isCensored },
      dataset.columns.filter(isAxis),
      "None",
    ),
    columnChoice(
      { key: "start", label: "Start", help: "When each row came to be at risk, if not at time 0.", when: isCensored },
      dataset.columns.filter(isAxis),
      "None",
    ),
    entry(
      { key: "until", label: "Censor at", help: "Ends follow-up at this time, and keeps every row." },
      { type: "text" },
    ),
    strataField(dataset),
    horizonsField(),
  ],
});
