// A box drawn round points becomes a filter on the rows.
/** @import { Scale } from "../ui/scale.js" */

import { isCensored } from "../family/follow-up.js";
import { familyOf } from "../lib/capabilities.js";
import { columnOf, isNumber, outcomes } from "../lib/columns.js";
import { button, div, el } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { clausesOf, clauseText, withClauses } from "../rows/where.js";

const SMALLEST = 4;

/** What the box's height asks of the response, or null if it can hold no point.
 * @param {Dataset} dataset @param {State} state @param {Curves} curves @param {number} low @param {number} high
 * @returns {Condition[] | null}
 */
function heightConditions(dataset, { y = "", offset, trials }, { fits: [{ event, family }] }, low, high) {
  // With an offset, trials or censoring the heights drawn are not the column's values.
  if (trials || isCensored({ family }) || (offset && !familyOf({ family }).binary)) return [];
  if (event == null) return [{ column: y, at_least: low, at_most: high }];
  const column = columnOf(dataset, y);
  const held = outcomes(column).filter((value) => {
    const height = Number(value === String(event));
    return low <= height && height <= high;
  });
  if (held.length !== 1) return held.length ? [] : null;
  return [{ column: y, in: column && isNumber(column) ? held.map(Number) : held }];
}

/** @param {Dataset} dataset @param {Store} store @param {import("../ui/plot.js").Plot} plot */
export function boxSelection(dataset, store, plot) {
  /** @type {Curves} */
  let shown;
  /** @type {Condition[]} */
  let conditions = [];
  let corner = { x: 0, y: 0 };
  const box = el("div", { className: "box", hidden: true });
  const sheet = el("div", { className: "selecting", hidden: true }, box);
  const toggle = button("Select points", () => select(Boolean(sheet.hidden)));
  const words = el("p");
  const actions = div(
    "tools",
    button("Leave these out", () => filter([{ not: conditions }]), ""),
    button("Keep only these", () => filter(conditions), ""),
  );
  const bar = el("div", { className: "slider", role: "status", hidden: true }, words, actions);
  plot.node.append(sheet);

  /** @param {boolean} on */
  function select(on) {
    toggle.ariaPressed = String(on);
    sheet.hidden = bar.hidden = !on;
    box.hidden = actions.hidden = true;
    words.textContent = "Drag a box round the points. With the keyboard, use Rows among the settings.";
  }

  /** @param {Clause[]} clauses */
  function filter(clauses) {
    store.set(withClauses([...clausesOf(store.state), ...clauses]));
    toggle.focus();
  }

  /** @param {PointerEvent} event */
  function edges(event) {
    const { x, y } = plot.pointer(event);
    return {
      left: Math.min(x, corner.x),
      right: Math.max(x, corner.x),
      top: Math.min(y, corner.y),
      bottom: Math.max(y, corner.y),
    };
  }

  /** A density does not say how many rows are under the box.
   * @param {{x: Scale, y: Scale}} scales @param {ReturnType<typeof edges>} box
   */
  function counting({ x, y }, { left, right, top, bottom }) {
    const { data = [], layout = {} } = plot.figure ?? {};
    if (layout.meta?.points_drawn !== layout.meta?.points || store.state.offset || store.state.trials)
      return "The rows";
    /** @type {number[][]} */
    const points = data
      .filter(({ meta }) => meta.role === "points")
      .flatMap((trace) =>
        trace.y.map((/** @type {number} */ height, /** @type {number} */ i) => [x.pixel(trace.x[i]), y.pixel(height)]),
      );
    const [from, to, high, low] = [
      x.pixel(x.value(left)),
      x.pixel(x.value(right)),
      y.pixel(y.value(top)),
      y.pixel(y.value(bottom)),
    ];
    return counted(
      points.filter(([across, down]) => across >= from && across <= to && down >= high && down <= low).length,
      "point",
    );
  }

  sheet.onpointerdown = (event) => {
    select(true);
    corner = plot.pointer(event);
    sheet.setPointerCapture(event.pointerId);
  };
  sheet.onpointermove = (event) => {
    if (!sheet.hasPointerCapture(event.pointerId)) return;
    const { left, right, top, bottom } = edges(event);
    box.hidden = false;
    Object.assign(box.style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${right - left}px`,
      height: `${bottom - top}px`,
    });
  };
  sheet.onpointerup = (event) => {
    const [{ left, right, top, bottom }, scales] = [edges(event), plot.scales()];
    if (!scales || Math.min(right - left, bottom - top) < SMALLEST) return select(true);
    const { x = "" } = store.state;
    const [from, to] = [left, right].map(scales.x.value);
    const heights = heightConditions(
      dataset,
      store.state,
      shown,
      Number(scales.y.value(bottom)),
      Number(scales.y.value(top)),
    );
    // A day is drawn at its midnight, so the box holds the days after its left edge's, up to its right edge's.
    const days = columnOf(dataset, x)?.type === "date" && {
      above: String(from).slice(0, 10),
      at_most: String(to).slice(0, 10),
    };
    conditions = [{ column: x, ...(days || { at_least: from, at_most: to }) }, ...(heights ?? [])];
    actions.hidden = !heights;
    words.textContent = heights
      ? `${counting(scales, edges(event))} where ${clauseText(dataset, { not: conditions })}:`
      : "The points lie at 0 and 1, and this box reaches neither.";
  };
  addEventListener("keydown", ({ key }) => key === "Escape" && select(false));

  /** @param {Curves} curves */
  function show(curves) {
    shown = curves;
    select(false);
  }
  return { toggle, bar, show };
}
