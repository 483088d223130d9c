// A curve for a time to an event.

import { withTerms } from "../additive/terms.js";
import { isCensored } from "../family/follow-up.js";
import { div, el, footnote } from "../lib/dom.js";
import { address } from "../lib/store.js";
import { carried } from "../lib/tabs.js";
import { isSmoothing } from "./request.js";

/** The smoothing spline cannot allow for censoring, so the spline of medical papers takes its place. @param {State} state */
export const needs = (state) => isCensored(state) && isSmoothing(state) && { method: "natural", preset: "rcs-4" };

/** @type {Field} */
export function smoothsElsewhere() {
  const link = el("a", {}, "the Additive page");
  const node = div(
    "field",
    footnote("The smoothing spline cannot allow for censoring. For a penalised curve, open ", link, "."),
  );
  /** @param {State} state */
  function show(state) {
    node.hidden = !isCensored(state);
    link.href = address("additive", { ...carried(state), ...withTerms([{ kind: "smooth", column: state.x }]) });
  }
  return { node, show };
}
