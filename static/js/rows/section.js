// The settings' list of filters, and what to do about missing values.
import { columnOf, isAxis } from "../lib/columns.js";
import { button, div, el } from "../lib/dom.js";
import { columnChoice } from "../ui/fields.js";
import { missingField } from "./missing.js";
import { labelTests, rangeTests } from "./tests.js";
import { clausesOf, clauseText, conditionsOf, withClauses } from "./where.js";

/** The fit reports a damaged filter; here it lists as none. @param {State} state */
function listed(state) {
  try {
    return clausesOf(state);
  } catch {
    return [];
  }
}

/** The column of a clause that these controls can write. Any other clause is shown in words.
 * @param {Dataset} dataset @param {Clause} clause
 */
function editable(dataset, clause) {
  const [{ column: name, ...tests }, second] = conditionsOf(clause);
  const column = columnOf(dataset, name);
  const known = column && isAxis(column) ? ["at_least", "at_most"] : ["in"];
  return !second && !clause.any && Object.keys(tests).every((key) => known.includes(key)) ? column : undefined;
}

/** @param {Dataset} dataset @param {{state: State}} store @returns {Field} */
const clauseList = (dataset, store) => (set) => {
  const list = el("ul", { id: "filters" });
  const clear = button("Use all rows", () => leave([]), "");
  /** @type {((clause: Clause) => void)[]} */
  let shows = [];
  let built = "";

  /** For a control that goes with its change. @param {Clause[]} clauses */
  function leave(clauses) {
    set(withClauses(clauses));
    document.getElementById("field-filter")?.focus({ preventScroll: true });
  }

  /** @param {Clause} clause @param {number} index */
  function item(clause, index) {
    const [column, { column: name }] = [editable(dataset, clause), conditionsOf(clause)[0]];
    const remove = button("×", () => leave(listed(store.state).toSpliced(index, 1)));
    remove.ariaLabel = remove.title = `Remove the filter on ${name}`;
    if (!column) {
      const words = el("p");
      shows.push((now) =>
        words.replaceChildren(`${now.not ? "Leave out" : "Keep"} rows where ${clauseText(dataset, now)}.`),
      );
      return el("li", {}, div("row", words, remove));
    }
    const mode = el(
      "select",
      { ariaLabel: `Keep or leave out by ${name}`, onchange: () => change({}) },
      new Option("Keep"),
      new Option("Leave out"),
    );
    /** @param {Partial<Condition>} changes */
    function change(changes) {
      const clauses = listed(store.state);
      const condition = { ...conditionsOf(clauses[index])[0], ...changes };
      set(withClauses(clauses.with(index, mode.selectedIndex ? { not: [condition] } : condition)));
    }
    const tests = (isAxis(column) ? rangeTests : labelTests)(column, change);
    shows.push((now) => {
      mode.selectedIndex = now.not ? 1 : 0;
      tests.show(conditionsOf(now)[0]);
    });
    return el("li", {}, div("row", el("strong", {}, name), mode, remove), tests.node);
  }

  const node = div("field", list, clear);
  return {
    node,
    show(state) {
      const clauses = listed(state);
      // Items are rebuilt only when their controls change, so that typing and tabbing are not interrupted.
      const outline = JSON.stringify(clauses.map((clause) => editable(dataset, clause)?.name ?? clause));
      if (outline !== built) {
        [built, shows] = [outline, []];
        list.replaceChildren(...clauses.map(item));
      }
      for (const [i, show] of shows.entries()) show(clauses[i]);
      node.hidden = !state.where;
    },
  };
};

/** @param {Dataset} dataset @param {{state: State}} store @returns {Section} */
export const rowsSection = (dataset, store) => ({
  title: "Rows",
  unfolded: (state) => Boolean(state.where || state.missing),
  fields: [
    clauseList(dataset, store),
    columnChoice(
      {
        key: "filter",
        label: "Filter by",
        help: "Then give the values to keep or leave out. A row must pass every filter.",
        changes: (column) => withClauses([...listed(store.state), { column }]),
      },
      dataset.columns,
    ),
    missingField(),
  ],
});
