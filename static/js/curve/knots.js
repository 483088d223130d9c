// A regression spline's knots, as handles on the plot.
/** @import { Place } from "../ui/handles.js" */

import { columnOf } from "../lib/columns.js";
import { button, el } from "../lib/dom.js";
import { cellText } from "../lib/times.js";
import { Handles } from "../ui/handles.js";
import { isSmoothing, takes } from "./request.js";

// More handles than this could not be told apart.
const MOST = 40;

/** @param {Dataset} dataset @param {Store} store @param {import("../ui/plot.js").Plot} plot */
export function knotHandles(dataset, store, plot) {
  /** The knots stay strictly between these. @type {Place[]} */
  let ends = [];
  let df = 4;
  /** @param {Place} place */
  const written = (place) =>
    columnOf(dataset, store.state.x)?.type === "date"
      ? String(place).slice(0, 10)
      : cellText(columnOf(dataset, store.state.x), place);

  /** A preset's own boundary is kept, so that the curve does not jump. @param {Place[]} places @returns {State} */
  const placed = (places) => ({
    knots: places.map(written).join(", ") || "none",
    term_df: "",
    preset: "",
    ...(store.state.preset && takes(store.state, "preset")
      ? { boundary: ends.map((end) => cellText(columnOf(dataset, store.state.x), end)).join(", ") }
      : {}),
  });
  const handles = new Handles(plot, {
    label: (i) => `Knot ${i + 1}`,
    text: written,
    limits: (i) => [handles.places[i - 1] ?? ends[0], handles.places[i + 1] ?? ends[1]],
    move: (_, __, done) => store[done ? "set" : "draft"](placed(handles.places)),
    remove: (i) => store.set(placed(handles.places.toSpliced(i, 1))),
  });

  /** In the middle of the widest gap. */
  function add() {
    const x = plot.scales()?.x;
    if (!x) return;
    const pixels = [ends[0], ...handles.places, ends[1]].map((place) => x.pixel(place) || x.from);
    const gaps = pixels.slice(1).map((pixel, i) => pixel - pixels[i]);
    const widest = gaps.indexOf(Math.max(...gaps));
    store.set(placed(handles.places.toSpliced(widest, 0, x.value(pixels[widest] + gaps[widest] / 2))));
  }

  const adder = button("Add a knot", add);
  const remover = button("Remove a knot", () =>
    handles.grip.remove?.(handles.last < handles.places.length ? handles.last : -1),
  );
  remover.title = "The one last touched. Or double-click a knot.";
  const start = button("Place knots by hand", () =>
    store.set({ method: "natural", term_df: String(df), knots: "", preset: "", boundary: "" }),
  );
  const node = el("span", { className: "tools" }, start, adder, remover);

  /** @param {Curves} curves @param {State} state */
  function show({ fits }, state) {
    const knots = /** @type {Place[]} */ (fits[0].terms?.[0].knots ?? []);
    // Groups share knots only when those are given.
    const movable = takes(state, "knots") && knots.length <= MOST && (!state.by || Boolean(state.knots));
    const x = fits[0].curve?.x ?? [];
    ends = /** @type {Place[]} */ (
      fits[0].boundary?.length && state.method !== "periodic" ? fits[0].boundary : [x[0], x.at(-1)]
    );
    df = Math.min(Math.max(Math.round(fits[0].df ?? 0) - 1, 2), 12);
    handles.show(movable ? knots : []);
    start.hidden = !isSmoothing(state) || Boolean(state.by);
    adder.hidden = remover.hidden = !movable;
    adder.disabled = knots.length >= MOST;
    remover.disabled = !knots.length;
  }
  return { node, show };
}
