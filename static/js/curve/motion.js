// The curve while a slider or a knot is being dragged.
/** @import { Outline } from "./ladder.js" */
import { Latest } from "../lib/latest.js";
import { Ladder } from "./ladder.js";
import { fitCurves, isSmoothing } from "./request.js";

/** The figure's curves and bands, moved to new outlines. @param {Figure} figure @param {Outline[]} outlines */
function moved({ data }, outlines) {
  return data.flatMap((trace) => {
    const outline = outlines[Number(trace.legendgroup)];
    if (!outline) return [];
    const { x, mean, lower, upper } = outline;
    if (trace.meta.role === "band")
      return [{ ...trace, x: [...x, ...x.toReversed()], y: [...upper, ...lower.toReversed()] }];
    return trace.meta.role === "curve" ? [{ ...trace, x, y: mean }] : [];
  });
}

/**
 * @param {import("../ui/plot.js").Plot} plot @param {(state: State) => Call} request
 * @param {(curves: Curves, state: State) => void} onFit Gets each exact fit of a place that the drag has been.
 */
export function motion(plot, request, onFit) {
  let ladder = new Ladder();
  let [df, heading, most] = [0, 0, 2];
  // If it fails, the drag asks again and says why.
  const ahead = new Latest(() => {});

  /** @param {Outline[]} outlines */
  const draw = (outlines) => plot.figure && plot.overlay(moved(plot.figure, outlines));

  /** @param {Curves} curves The fit at rest. @param {State} state */
  function reset(curves, state) {
    ladder = new Ladder();
    ahead.run(async () => {});
    [df, heading] = [Number(state.df) || (curves.fits[0].df ?? 2), 0];
    most = Math.max(...curves.fits.map(({ distinct }) => distinct ?? 2));
    if (state.df || !state.by) ladder.add(df, curves);
  }

  /** Fetches the first rung before the slider is touched. @param {State} state */
  function anticipate(state) {
    const [own, wanted] = [ladder, ladder.wanted(df, df > 3 ? -1 : 1, most)];
    ahead.run(async (signal) =>
      own.add(wanted, await fitCurves(request({ ...state, df: String(wanted) }), {}, signal)),
    );
  }

  /** At once, from the fits in hand. @param {State} state */
  function follow(state) {
    if (!isSmoothing(state)) return;
    [df, heading] = [Number(state.df), Math.sign(Number(state.df) - df)];
    const outlines = ladder.at(df);
    if (outlines.length) draw(outlines);
  }

  /** @param {State} state @param {AbortSignal} signal */
  async function fetchNext(state, signal) {
    if (!isSmoothing(state)) {
      const curves = await fitCurves(request(state), {}, signal);
      draw(curves.fits.flatMap(({ curve }) => curve ?? []));
      return onFit(curves, state);
    }
    const own = Number(state.df);
    for (const wanted of new Set([ladder.wanted(own, heading, most), own])) {
      // The slider has moved on, and the next call is waiting.
      if (df !== own) return;
      const curves = ladder.exact(wanted) ?? (await fitCurves(request({ ...state, df: String(wanted) }), {}, signal));
      if (!ladder.exact(wanted)) ladder.add(wanted, curves);
      draw(ladder.at(df));
      if (wanted === own) onFit(curves, state);
    }
  }
  return { reset, anticipate, follow, fetchNext };
}
