// The check of proportional hazards, and the offer to stratify where it fails.

import { strataOf, withStrata } from "../family/follow-up.js";
import { button, div, el, footnote } from "../lib/dom.js";
import { named, number, percent, prose, pValue } from "../lib/format.js";
import { Gallery } from "../ui/gallery.js";
import { foldingTable, numeric } from "../ui/table.js";
import { Fold } from "./fold.js";

const NOTE =
  "The model takes each hazard ratio to be the same all through follow-up, and a small p speaks against that. A term fails if its p is under 0.05 divided by the number of terms. With few events the check can miss a real change, and with very many it finds slight ones, so look at the plots too.";

/** The column's terms go by themselves, since it is then part of the response. A model needs a term that stays.
 * @param {CoxFit} fit @param {CoxTerm | undefined} term @param {Store} store
 */
function stratifyButton({ terms }, term, store) {
  const column = term?.hazards_check?.stratify;
  if (!column || terms.every(({ columns }) => columns.includes(column))) return undefined;
  function accept() {
    store.set(withStrata([...strataOf(store.state), column ?? ""]));
    document.getElementById("field-stratum")?.focus({ preventScroll: true });
  }
  return button(`Stratify by ${column}`, accept, "");
}

/** The button for a warning. @param {Caution} notice @param {CoxFit | undefined} fit @param {Store} store */
export function stratifyOffer({ code, message }, fit, store) {
  if (code !== "hazards-not-proportional" || !fit) return undefined;
  const term = fit.terms.find(({ hazards_check }) => message.includes(`move '${hazards_check?.stratify}' to`));
  return stratifyButton(fit, term, store);
}

/** @param {CoxFit} fit */
export const checksOf = ({ terms, hazards_check }) => [
  ...terms.flatMap(({ name, hazards_check: check }) => (check ? { term: name, ...check } : [])),
  ...(hazards_check && terms.length > 1 ? [{ term: "All terms", ...hazards_check }] : []),
];

/** @param {CoxFit} fit @param {Store} store */
function checkTable(fit, store) {
  const rows = checksOf(fit).map(({ term, statistic, df, p_value }) => {
    const own = fit.terms.find(({ name }) => name === term);
    const verdict = el("strong", { className: "caution" }, "Changes with time ");
    const failure = el("span", {}, verdict, stratifyButton(fit, own, store) ?? "");
    return [term, number(statistic, 3), number(df), pValue(p_value), own?.hazards_check?.fails ? failure : ""];
  });
  return foldingTable("Check of proportional hazards", ["Term", ...numeric("χ²", "df", "p"), "Finding"], rows);
}

/** Those that fail come first. @param {CoxFit} fit */
function driftPanels({ terms, figures }) {
  const fails = (/** @type {CoxTerm} */ term) => Number(Boolean(term.hazards_check?.fails));
  return terms
    .toSorted((a, b) => fails(b) - fails(a))
    .flatMap(({ name }) => {
      const figure = figures?.[`hazards:${name}`];
      return figure ? { title: `${name} over follow-up`, figure, caption: "" } : [];
    });
}

/** @param {Store} store */
export function proportionalFold(store) {
  const [fold, tests, plots] = [
    new Fold("hazards", "Proportional hazards", store),
    div("sentences"),
    new Gallery("drift"),
  ];
  const legend = footnote();
  fold.body.append(tests, plots.node, legend);

  /** @param {CoxFit} fit @param {State} state */
  function show(fit, state) {
    if (!fit.hazards_check) return fold.hide();
    const failed = fit.terms.filter(({ hazards_check }) => hazards_check?.fails);
    const hint = failed.length ? `Not so for ${named(failed)}.` : "No term’s effect clearly changes with time.";
    function draw() {
      tests.replaceChildren(checkTable(fit, store), footnote(NOTE));
      plots.show(driftPanels(fit));
      legend.textContent = prose(
        `Each plot is a term’s effect as time goes by, with a pointwise ${percent(fit.coverage)} band.`,
        "If hazards are proportional, it keeps to the dashed line.",
      );
    }
    fold.show(state, hint, draw, failed.length > 0);
  }
  return { fold, show };
}
