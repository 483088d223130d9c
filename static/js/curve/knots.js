// A regression spline's knots, as handles on the plot.
/** @import { Place } from "../ui/handles.js" */

import { columnOf } from "../lib/columns.js";
import { button, el } from "../lib/dom.js";
import { moment, rounded } from "../lib/format.js";
import { cellText } from "../lib/times.js";
import { Handles } from "../ui/handles.js";
import { isSmoothing, takes, termOf } from "./request.js";

// More handles than this could not be told apart.
const MOST = 40;

/** A date in milliseconds, or a number as it is. @param {Place} place */
const amount = (place) => (typeof place === "number" ? place : moment(place));

/** @param {Place} place @param {number} by @returns {Place} */
const shifted = (place, by) =>
  typeof place === "number" ? place + by : new Date(moment(place) + by).toISOString().slice(0, 23);

/** @param {Place[]} places */
const rises = (places) => places.every((place, i) => !i || amount(place) > amount(places[i - 1]));

/** A cycle needs two knots, and steps need one. @param {State} state */
const fewest = (state) => (takes(state, "period") ? 2 : Number(takes(state, "degree") && state.degree === "0"));

/** @param {Dataset} dataset @param {Store} store @param {import("../ui/plot.js").Plot} plot */
export function knotHandles(dataset, store, plot) {
  /** The knots stay strictly between these. @type {Place[]} */
  let ends = [];
  let df = 4;
  /** In the units of `amount`; 0 for a spline that does not repeat. */
  let period = 0;
  const column = () => columnOf(dataset, store.state.x);
  /** @param {Place} place */
  const written = (place) => (column()?.type === "date" ? String(place).slice(0, 10) : cellText(column(), place));

  /** A cycle's knots also stay within one period of each other. @param {Place[]} places */
  function bounds(places) {
    if (!period || !places.length) return ends;
    const [low, high] = [shifted(places[places.length - 1], -period), shifted(places[0], period)];
    return [rises([low, ends[0]]) ? ends[0] : low, rises([ends[1], high]) ? ends[1] : high];
  }

  /** An automatic knot has every digit of a quantile. It keeps those that tell it from its neighbours. @param {Place[]} places */
  function shortened(places) {
    const edges = [...new Set([...ends, ...places].map(amount))].sort((a, b) => a - b);
    const gap = Math.min(...edges.slice(1).map((edge, i) => edge - edges[i]), period || Infinity);
    const short = places.map((place) =>
      typeof place === "number" && Number(rounded(place, 10)) !== place
        ? Number(place.toFixed(Math.min(Math.max(3 - Math.floor(Math.log10(gap)), 0), 100)))
        : place,
    );
    return !period || !short.length || rises([...short, shifted(short[0], period)]) ? short : places;
  }

  /** Dates are whole days, unless that would put two knots together, or one on an end. @param {Place[]} places */
  function listed(places) {
    const days = places.map(written);
    if (column()?.type !== "date" || !places.length) return days;
    return rises(period ? [...days, shifted(days[0], period)] : [ends[0], ...days, ends[1]]) ? days : places;
  }

  /** @param {number} index */
  function remove(index) {
    if (handles.places.length > fewest(store.state)) store.set(placed(handles.places.toSpliced(index, 1)));
  }

  /** A preset's own boundary is kept, so that the curve does not jump. @param {Place[]} places @returns {State} */
  const placed = (places) => ({
    knots: listed(shortened(places)).join(", ") || "none",
    term_df: "",
    preset: "",
    ...(store.state.preset && takes(store.state, "preset")
      ? { boundary: ends.map((end) => cellText(column(), end)).join(", ") }
      : {}),
  });
  const handles = new Handles(plot, {
    label: (i) => `Knot ${i + 1}`,
    text: written,
    limits: (i) => [
      handles.places[i - 1] ?? bounds(handles.places)[0],
      handles.places[i + 1] ?? bounds(handles.places)[1],
    ],
    move: (_, __, done) => store[done ? "set" : "draft"](placed(handles.places)),
    remove,
  });

  /** In the middle of the widest gap. */
  function add() {
    const x = plot.scales()?.x;
    if (!x) return;
    const [low, high] = bounds(handles.places);
    const edges = [low, ...handles.places, high];
    const pixels = edges.map((place) => x.pixel(place) || x.from);
    const gaps = pixels.slice(1).map((pixel, i) => pixel - pixels[i]);
    const widest = gaps.indexOf(Math.max(...gaps));
    const [from, round, to] = [edges[widest], x.value(pixels[widest] + gaps[widest] / 2), edges[widest + 1]];
    // A short cycle on a long axis may be narrower than a pixel.
    const middle = gaps[widest] > 4 ? round : shifted(from, (amount(to) - amount(from)) / 2);
    store.set(placed(handles.places.toSpliced(widest, 0, middle)));
  }

  const adder = button("Add a knot", add);
  const remover = button("Remove a knot", () => remove(handles.last < handles.places.length ? handles.last : -1));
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
    const unit = { date: 86_400_000, datetime: 1000 }[String(column()?.type)] ?? 1;
    period = takes(state, "period") ? unit * Number(termOf(dataset, state).period) : 0;
    df = Math.min(Math.max(Math.round(fits[0].df ?? 0) - 1, 2), 12);
    handles.show(movable ? knots : []);
    start.hidden = !isSmoothing(state) || Boolean(state.by);
    adder.hidden = remover.hidden = !movable;
    adder.disabled = knots.length >= MOST;
    remover.disabled = knots.length <= fewest(state);
  }
  return { node, show };
}
