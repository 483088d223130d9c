// The settings of a time to an event. In the URL, `strata` is a JSON list of columns and `horizons` is times with commas.
// The request's `origin` is `since` there, as the curve's reference has that key.

import { familyOf } from "../lib/capabilities.js";
import { columnOf, isPredictor } from "../lib/columns.js";
import { typedNumber } from "../lib/format.js";
import { cellText, isTime, secondsOf } from "../lib/times.js";
import { kept } from "../rows/kept.js";

const MOST_VALUES = 12;
const MS_A_DAY = 86_400_000;

export const NO_FOLLOW_UP = { status: "", start: "", since: "", until: "", strata: "", horizons: "" };

/** @param {HasFamily} holder */
export const isCensored = (holder) => familyOf(holder).censored;

/** @param {Column} column */
export const canBeStatus = (column) => isPredictor(column) && (column.distinct ?? Infinity) <= MOST_VALUES;

/** Of a status, as far as its summary tells. @param {Column | undefined} column @returns {string[]} */
export function statusValues(column) {
  if (column?.type !== "number") return column?.levels ?? [];
  const [low, high] = [Number(column.min), Number(column.max)];
  const ends = column.distinct === 2 || high - low > 100;
  return (ends ? [low, high] : Array.from({ length: high - low + 1 }, (_, i) => low + i)).map(String);
}

/** One name may stand alone. @param {State} state @returns {string[]} */
export function strataOf(state) {
  if (!state.strata || !isCensored(state)) return [];
  try {
    const names = JSON.parse(state.strata);
    if (Array.isArray(names)) return names.map(String);
  } catch {}
  return [state.strata];
}

/** @param {string[]} names @returns {State} */
export const withStrata = (names) => ({ strata: names.length ? JSON.stringify([...new Set(names)]) : "" });

/** Those that are part of the response, and so no predictors. @param {State} state */
export const followUpColumns = (state) =>
  isCensored(state) ? [state.status || [], state.start || [], strataOf(state)].flat() : [];

/** The time as the fit counts it: that is `y` itself, unless there is an origin.
 * @param {Dataset} dataset @param {State} state @returns {Column | undefined}
 */
export function timeColumn(dataset, { y, since: origin }) {
  const [end, zero] = [columnOf(dataset, y), columnOf(dataset, origin)];
  if (!end || !zero) return end;
  if (end.type === "number") return { ...end, name: `${y} - ${origin}`, mean: Number(end.mean) - Number(zero.mean) };
  const days = (Date.parse(String(end.max)) - Date.parse(String(zero.min))) / MS_A_DAY;
  // Dates have no mean in their summary.
  return { name: `days since ${origin}`, type: "number", missing: end.missing, mean: days / 4 };
}

/** @param {Dataset} dataset @param {State} state @param {string} label @param {string} word */
function timeOf(dataset, state, label, word) {
  const time = isTime(timeColumn(dataset, state)) ? secondsOf(word) : typedNumber(word);
  if (time >= 0 && time < Infinity && !/^0\d\d$/.test(word)) return time;
  const example = usualHorizon(dataset, { ...state, until: "" });
  throw new Error(`Under ${label}, '${word}' is not a time. Give one such as ${example}.`);
}

/** In rising order. @param {Dataset} dataset @param {State} state @returns {number[] | undefined} */
export function horizonsOf(dataset, state) {
  const words = isCensored(state) ? (state.horizons ?? "").split(/[\s,;]+/).filter(Boolean) : [];
  const times = words.map((word) => timeOf(dataset, state, "Risk by", word));
  return times.length ? [...new Set(times)].sort((a, b) => a - b) : undefined;
}

/** A round time that most of the follow-up reaches. @param {Dataset} dataset @param {State} state */
export function usualHorizon(dataset, state) {
  const time = timeColumn(kept(dataset, state), state);
  const usual = Number(Number(time?.mean).toPrecision(1));
  const until = state.until ? (isTime(time) ? secondsOf(state.until) : typedNumber(state.until)) : Infinity;
  return cellText(time, Math.min(until || Infinity, usual));
}

/** The fields that a fit takes. Horizons are left to the requests that want risks.
 * @param {Dataset} dataset @param {State} state @returns {Payload}
 */
export function followUpRequest(dataset, state) {
  if (!isCensored(state)) return {};
  if (!state.status)
    throw new Error("Choose a Status: the column that says whether each time ended in an event, or was censored.");
  const strata = strataOf(state);
  return {
    status: state.status,
    start: state.start || undefined,
    origin: state.since || undefined,
    until: state.until ? timeOf(dataset, state, "Censor at", state.until.trim()) : undefined,
    strata: strata.length ? strata : undefined,
  };
}

/** The settings of a suggested time to an event. An event in doubt is left to the user.
 * @param {Suggestion} suggestion @returns {State}
 */
export function suggestedFollowUp({ request: { y, status, start, origin, event }, events }) {
  if (!status) return {};
  return { y, status, start: start ?? "", since: origin ?? "", event: events ? "" : String(event) };
}
