// What the page shows of a time to an event: the curve of hazard ratios, with the rest folded beneath it.

import { heldAt } from "../answers/words.js";
import { div, el } from "../lib/dom.js";
import { counted, percent, prose } from "../lib/format.js";
import { declareCall } from "../story/drawer.js";
import { withPinned } from "../story/pin.js";
import { Fold } from "../survival/fold.js";
import { survivalFolds } from "../survival/folds.js";
import { survivalCaption, survivalTitle } from "../survival/kaplan-meier.js";
import { referenceField } from "../survival/reference.js";
import { coxNumbers, hasCurve, referenceText } from "../survival/words.js";
import { choice } from "../ui/fields.js";
import { Panel } from "../ui/panel.js";
import { stats } from "../ui/table.js";
import { partsOf, requestOf } from "./request.js";
import { termsOf } from "./terms.js";

/** @param {Dataset} dataset @param {CoxFit} fit */
function captionOf(dataset, fit) {
  const mixed = fit.terms.some(({ columns }) => columns.length > 1 && columns.includes(fit.along ?? ""));
  return prose(
    `Against ${referenceText(dataset, fit)}, where the pointwise ${percent(fit.coverage)} band closes. Above 1 the event comes sooner.`,
    mixed ? heldAt(dataset, fit.held) : fit.terms.length > 1 && "The curve allows for the other terms.",
    "The bars show where the rows lie.",
  );
}

/** @param {Dataset} dataset @param {Store} store
 * @param {Record<"plots" | "terms" | "answers", HTMLElement[]>} shared The page's own parts, which a Cox model folds away.
 */
export function coxView(dataset, store, shared) {
  /** @type {CoxFit | undefined} */
  let shown;
  /** @type {Reply | undefined} */
  let beside;
  /** @param {State} state */
  const axes = (state) =>
    partsOf(dataset, termsOf(state)).axes.filter((name) => shown?.terms.some(({ columns }) => columns.includes(name)));
  const along = choice(
    {
      key: "curve-along",
      label: "Along",
      when: (state) => axes(state).length > (shown?.along ? 1 : 0),
      value: () => shown?.along ?? "",
      changes: (name) => ({ along: name, at: "", reference: "" }),
    },
    (state) => [...(shown?.along ? [] : [""]), ...axes(state)].map((name) => [name, name]),
  )(store.set);
  const fields = [along, referenceField(dataset, store, () => shown)];
  const numbers = el("div");
  const head = div("headline", div("fields", ...fields.map(({ node }) => node)), numbers);
  const panel = new Panel("hazard", { tall: true, above: [head] });
  const folds = survivalFolds(dataset, store, (state) => requestOf(dataset, state));
  const own = { terms: new Fold("terms", "Terms", store), answers: new Fold("answers", "More questions", store) };
  folds.node.append(own.terms.node, own.answers.node);

  /** With no curve, the one plot is Kaplan and Meier's. @param {CoxFit} fit @param {State} state
   * @param {Reply | undefined} pinned */
  function drawHeadline(fit, state, pinned) {
    numbers.replaceChildren(stats(coxNumbers(fit)));
    const curve = hasCurve(dataset, fit) && fit.figures?.curve;
    if (curve)
      panel.show(`Hazard ratio by ${fit.along}`, withPinned(curve, pinned?.figures?.curve), captionOf(dataset, fit));
    else panel.show(survivalTitle(fit), fit.figures?.["kaplan-meier"], survivalCaption(dataset, fit, state));
  }

  /** Without a fit it is hidden, and the shared parts come out. @param {CoxFit | undefined} fit @param {State} state
   * @param {Reply | undefined} pinned @param {() => void} answer Fills the Answers, which may wait until they are opened.
   */
  function show(fit, state, pinned, answer) {
    if (fit && !shown) {
      own.terms.body.append(...shared.terms, ...shared.plots);
      own.answers.body.append(...shared.answers);
    }
    if (shown && !fit) {
      panel.node.after(...shared.plots);
      folds.node.after(...shared.terms, ...shared.answers);
    }
    if (!fit) panel.show("", undefined, "");
    else if (fit !== shown || pinned !== beside) drawHeadline(fit, state, pinned);
    [shown, beside] = [fit, pinned];
    numbers.id = fit ? "numbers" : "";
    for (const field of fields) field.show(state);
    folds.show(fit, state);
    if (!fit) {
      for (const fold of Object.values(own)) fold.hide();
      return answer();
    }
    declareCall("The answer", undefined);
    own.terms.show(state, `The tests and plots of ${counted(fit.terms.length, "term")}.`);
    own.answers.show(
      state,
      "Where the curve rises and falls, two values compared, and risks averaged over everyone.",
      answer,
    );
  }
  return { above: panel.node, below: folds.node, show };
}
