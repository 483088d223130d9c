// The list of terms, each with its kind, its options and a way to remove it.
/** @import { Control } from "../ui/fields.js" */
import { button, div, el } from "../lib/dom.js";
import { withRoles } from "../path/predictors.js";
import { kindField, optionFields } from "./options.js";
import { columnsOf, isPair, termsOf, withTerms } from "./terms.js";

/** The options that are set, for the folded row. @param {Term} term */
const digest = ({ k, df, degree, period, preset, monotone, baseline, knots, boundary }) =>
  [
    ...Object.entries({ k, df, degree, period, baseline, knots, boundary }).map(([n, v]) => v != null && `${n} ${v}`),
    preset,
    monotone,
  ]
    .filter(Boolean)
    .join(", ");

/** @param {Dataset} dataset @param {{state: State}} store @returns {Field} */
export const termList = (dataset, store) => (set) => {
  const node = el("ul", { id: "term-list", className: "field" });
  /** @type {Control["show"][]} */
  let shows = [];
  let built = "";
  /** The row whose options are open. */
  let open = -1;

  /** @param {Term} term @param {number} index */
  function row(term, index) {
    const place = { dataset, store, index };
    const kind = kindField(place)((changes) => {
      open = index;
      set(changes);
    });
    const options = optionFields(place).map((field) => field(set));
    const remove = button("×", () => {
      open = -1;
      set(withTerms(termsOf(store.state).toSpliced(index, 1)));
      document.getElementById("field-add")?.focus({ preventScroll: true });
    });
    remove.ariaLabel = remove.title = `Remove ${term.name ?? columnsOf(term).join(":")}`;
    const summary = el("summary");
    const details = el(
      "details",
      { name: "term", hidden: !options.length, open: open === index },
      summary,
      div("fields", ...options.map((control) => control.node)),
    );
    details.ontoggle = () => {
      if (details.open || open === index) open = details.open ? index : -1;
    };
    shows.push(kind.show, ...options.map(({ show }) => show), (state) => {
      summary.textContent = digest(termsOf(state)[index]) || "Options";
    });
    return el("li", {}, kind.node, remove, details);
  }

  /** @param {State} state */
  function show(state) {
    const terms = termsOf(state);
    // Rows are rebuilt only when their controls change, so that typing and tabbing are not interrupted.
    const outline = JSON.stringify([
      withRoles(state),
      terms.map((term) => [term.kind, term.name, columnsOf(term), isPair(term), Array.isArray(term.k)]),
    ]);
    if (outline !== built) {
      const focused = node.contains(document.activeElement) ? document.activeElement?.id : "";
      [built, shows] = [outline, []];
      node.replaceChildren(...terms.map(row));
      if (focused) document.getElementById(focused)?.focus();
    }
    for (const one of shows) one(state);
  }
  return { node, show };
};
