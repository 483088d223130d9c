// The survival curves of the rows themselves, in groups of the user's choice.

import { canBeStatus } from "../family/follow-up.js";
import { div } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { columnChoice } from "../ui/fields.js";
import { Panel } from "../ui/panel.js";
import { Fold } from "./fold.js";

/** @param {Dataset} dataset @param {Store} store @param {(state: State) => Call} request The page's. */
export function kaplanMeierFold(dataset, store, request) {
  const grouping = columnChoice(
    { key: "survival_by", label: "A curve for each" },
    dataset.columns.filter(canBeStatus),
    "Automatic",
    ({ y = "", status = "" }) => [y, status],
  )(store.set);
  const fold = new Fold("survival", "Kaplan-Meier curves", store, [div("fields", grouping.node)]);
  const panel = new Panel("kaplan-meier", { tall: true });
  fold.body.append(panel.node);

  /** @param {CoxFit} fit */
  function draw(fit) {
    panel.show("Kaplan-Meier", fit.figures?.["kaplan-meier"], `${percent(fit.coverage)}`);
  }

  /** @param {CoxFit} fit @param {State} state */
  function show(fit, state) {
    grouping.show(state);
    const { route, body } = request(state);
    const call = () => ({ route, body: { ...body, survival_by: state.survival_by } });
    fold.show(state, "The share with no event yet, and the numbers at risk.", () =>
      state.survival_by ? fold.ask(call, draw) : draw(fit),
    );
  }
  return { fold, show };
}
