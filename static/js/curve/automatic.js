// The fit whose smoothness a rule chose, which stays at hand while the df is set by hand.
import { holding, isTextbook } from "../noise/request.js";
import { noisesOf } from "../noise/result.js";
import { fitCurves, isSmoothing, requestOf } from "./request.js";

/** REML's curve is weighted by the noise, and a curve of given df only by parts that are named. So a df that takes over
 * from REML names those that REML found, and the curve does not jump.
 * @param {State} state
 */
const holds = (state) => isSmoothing(state) && Boolean(state.df) && (state.select || "reml") === "reml";

// Past this, a second search for the noise is too much work to do unasked.
const MOST_ROWS = 20_000;

/** Whether the slider's first fit would wait on a search for the noise, which the server then keeps for the others.
 * @param {Curves} curves @param {State} state
 */
export const startsSlowly = ({ fits: [{ noise }], rows }, state) =>
  !(state.df || state.by) &&
  holds({ ...state, df: "2" }) &&
  Boolean(noise.correlation || noise.subject) &&
  rows.used <= MOST_ROWS;

/** @param {Dataset} dataset */
export function automaticFits(dataset) {
  /** @type {{key: string, curves: Curves} | undefined} */
  let kept;
  /** @type {Map<string, NoiseUsed[]>} */
  const found = new Map();
  /** @param {State} state */
  const callOf = (state) =>
    requestOf(dataset, { ...state, df: "", coverage: "", band: "", derivative: "", log_x: "", log_y: "" });
  /** @param {State} state */
  const keyOf = (state) => JSON.stringify(callOf(state));

  /** @param {Curves} curves An automatic fit. @param {State} state */
  function keep(curves, state) {
    kept = { key: keyOf(state), curves };
    found.set(kept.key, noisesOf(curves));
    return curves;
  }

  /** @param {State} state @param {AbortSignal} signal */
  const fit = async (state, signal) =>
    kept?.key === keyOf(state) ? kept.curves : keep(await fitCurves(callOf(state), { figures: true }, signal), state);

  /** Learns what `request` needs to know. @param {State} state @param {AbortSignal} signal */
  async function prepare(state, signal) {
    if (holds(state) && !isTextbook(state) && !found.has(keyOf(state))) await fit(state, signal);
  }

  /** The page's request, with the noise held still. @param {State} state */
  const request = (state) => requestOf(dataset, holds(state) ? holding(state, found.get(keyOf(state)) ?? []) : state);

  return { keep, fit, prepare, request };
}
