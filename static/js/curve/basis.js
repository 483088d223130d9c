import { post } from "../lib/api.js";
import { familyOf } from "../lib/capabilities.js";
import { columnOf } from "../lib/columns.js";
import { counted } from "../lib/format.js";
import { Latest } from "../lib/latest.js";
import { whereOf } from "../rows/where.js";
import { Panel } from "../ui/panel.js";
import { isSmoothing, termOf } from "./request.js";

const TITLE = "Basis functions";
const MOST = 40;

/** A smoothing spline has a function for every distinct x, too many to draw; this term has about its freedom.
 * @param {Curves} curves @param {State} state
 */
function standIn({ fits }, { x }) {
  const wanted = Math.max(Math.round(Math.max(...fits.map(({ df }) => df ?? 0))) - 1, 1);
  const df = Math.min(wanted, MOST);
  const likeness =
    wanted > MOST ? "fewer than this curve would need" : "about as flexible as this curve, with an intercept";
  return {
    term: { column: x, kind: "bspline", df, degree: Math.min(df, 3) },
    caption: `For comparison only: ${counted(df, "B-spline")}, ${likeness}. The smoothing spline itself has a knot at every distinct x, and a penalty.`,
  };
}

/** @param {Dataset} dataset */
export function basisPanel(dataset) {
  const panel = new Panel("basis");
  const latest = new Latest((error) => panel.fail(TITLE, error), panel.node);

  /** @param {Curves} curves @param {State} state */
  function show(curves, state) {
    latest.run(async (signal) => {
      const own = curves.figures?.basis;
      if (own)
        return panel.show(
          TITLE,
          own,
          `On the link scale the curve is ${familyOf(state).censored ? "" : "an intercept plus "}a weighted sum of the term’s functions. ${own.layout.meta.functions_drawn < own.layout.meta.functions ? "Only some are drawn." : ""}`,
        );
      const { term, caption } = isSmoothing(state)
        ? standIn(curves, state)
        : {
            term: termOf(dataset, state),
            caption:
              "The term’s functions over all rows. Each group’s fit learns its own range, and its own quantiles.",
          };
      // One row in `at` keeps the matrix out of the reply.
      const at = { [state.x ?? ""]: [columnOf(dataset, state.x)?.min] };
      const { figures } = await post(
        "basis",
        { data: dataset.id, where: whereOf(state), x: term, at, figures: true },
        signal,
      );
      panel.show(isSmoothing(state) ? "A basis of similar flexibility" : TITLE, figures.basis, caption);
    });
  }
  return { node: panel.node, show };
}
