// What any Cox model offers beside its ratios.

import { div } from "../lib/dom.js";
import { kaplanMeierFold } from "./kaplan-meier.js";
import { proportionalFold } from "./proportional.js";
import { riskFold } from "./risks.js";

/** @param {Dataset} dataset @param {Store} store @param {(state: State) => Call} request The page's. */
export function survivalFolds(dataset, store, request) {
  const parts = [riskFold(dataset, store, request), kaplanMeierFold(dataset, store, request), proportionalFold(store)];
  const node = div("folds fitted", ...parts.map(({ fold }) => fold.node));
  return {
    node,
    /** Without a fit they are hidden. @param {CoxFit | undefined} fit @param {State} state */
    show(fit, state) {
      node.hidden = !fit;
      for (const { fold, show } of parts)
        if (fit) show(fit, state);
        else fold.hide();
    },
  };
}
