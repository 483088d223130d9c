// Small multiples of the groups on the table's page.

import { fitterOf } from "../curve/request.js";
import { isCensored } from "../family/follow-up.js";
import { Cache } from "../lib/cache.js";
import { div } from "../lib/dom.js";
import { counted, number, percent, prose } from "../lib/format.js";
import { compute } from "../lib/jobs.js";
import { Latest } from "../lib/latest.js";
import { coverageOf } from "../response.js";
import { withinGroups } from "../survival/reference.js";
import { toggle } from "../ui/fields.js";
import { Panel } from "../ui/panel.js";
import { arranged, columnsIn } from "./grid.js";
import { narrowed, requestOf } from "./request.js";

/** The levels of a reply's panels, in their order. @param {Grouped} reply */
const drawnIn = ({ groups, figures }) =>
  groups
    .flatMap(({ level, summary }) => (summary ? [level] : []))
    .slice(0, figures?.multiples?.layout.meta.levels.length ?? 0);

/** @param {Dataset} dataset @param {Store} store */
export function multiplesPanel(dataset, store) {
  const scales = toggle({ key: "own_y", label: "Same y axis for all", ticked: true })(store.set);
  const panel = new Panel("multiples", { below: [div("tools", scales.node)] });
  /** @type {Cache<Grouped>} */
  const replies = new Cache(12);
  const latest = new Latest((error) => {
    panel.node.ariaBusy = "false";
    panel.fail("The groups’ curves", error);
  });
  let [across, redraw] = [0, () => {}];
  const fitting = () => columnsIn(panel.node.parentElement?.clientWidth ?? 0);
  addEventListener("resize", () => across !== fitting() && redraw());

  /** @param {Grouped} result @param {Group[]} visible @param {State} state */
  function show(result, visible, state) {
    const levels = visible.flatMap(({ level, summary }) => (summary ? [level] : []));
    const caption = prose(
      `${number(visible.length)} of ${counted(result.groups.length, "group")}${visible.length > 1 && visible.length < result.groups.length ? ` (${visible[0].level} to ${visible.at(-1)?.level})` : ""}${state.search ? `, found by the search for “${state.search}”` : ""}, in the order of the table below, each with a pointwise ${percent(Number(coverageOf(fitterOf(state), state)))} band${isCensored(state) ? "" : " and up to 300 of its rows"}.`,
      isCensored(state) && withinGroups(dataset, state),
      levels.length < visible.length &&
        `That leaves out ${counted(visible.length - levels.length, "group")} with no fit.`,
    );
    scales.show(state);
    panel.node.ariaBusy = "true";
    redraw = () => {};
    latest.run(async (signal) => {
      const first = drawnIn(result);
      const inHand = first.length === levels.length && levels.every((level) => first.includes(level));
      const { route, body } = requestOf(dataset, narrowed(state, levels.toSorted()));
      const reply =
        inHand || !levels.length
          ? result
          : await replies.get([route, body], () => compute(route, { ...body, figures: true }, signal), signal);
      signal.throwIfAborted();
      const [drawn, figure] = [drawnIn(reply), reply.figures?.multiples];
      const order = levels.map((level) => drawn.indexOf(level)).filter((place) => place >= 0);
      redraw = () => {
        across = fitting();
        const grid = figure && order.length ? arranged(figure, order, across, Boolean(state.own_y)) : undefined;
        panel.node.style.setProperty("--height", `${grid?.height ?? 0}px`);
        panel.show(
          `${isCensored(state) ? "Hazard ratio" : state.y} against ${state.x}, for each ${state.by}`,
          grid?.figure,
          caption,
        );
      };
      redraw();
      panel.node.ariaBusy = "false";
    });
  }
  return { node: panel.node, show };
}
