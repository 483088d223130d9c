// The settings of a time to an event. In the URL, `strata` is a JSON list of columns and `horizons` is times with commas.

import { familyOf } from "../lib/capabilities.js";
import { columnOf, isPredictor } from "../lib/columns.js";
import { cellText, isTime, secondsOf } from "../lib/times.js";

const MOST_VALUES = 12;

export const NO_FOLLOW_UP = { status: "", start: "", strata: "", horizons: "" };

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

/** In rising order. @param {Dataset} dataset @param {State} state @returns {number[] | undefined} */
export function horizonsOf(dataset, state) {
  const words = isCensored(state) ? (state.horizons ?? "").split(/[\s,;]+/).filter(Boolean) : [];
  const times = words.map((word) => (isTime(columnOf(dataset, state.y)) ? secondsOf(word) : Number(word)));
  const wrong = words.find((word, i) => !(times[i] >= 0 && times[i] < Infinity) || /^0\d\d$/.test(word));
  if (wrong) throw new Error(`Under Risk by, '${wrong}' is not a time. Give times such as 365, 1826.`);
  return times.length ? [...new Set(times)].sort((a, b) => a - b) : undefined;
}

/** A round time that most of the follow-up reaches. @param {Dataset} dataset @param {State} state */
export function usualHorizon(dataset, { y }) {
  const time = columnOf(dataset, y);
  return cellText(time, Number(Number(time?.mean).toPrecision(1)));
}

/** The fields that a fit takes. Horizons are left to the requests that want risks. @param {State} state @returns {Payload} */
export function followUpRequest(state) {
  if (!isCensored(state)) return {};
  if (!state.status)
    throw new Error("Choose a Status: the column that says whether each time ended in an event, or was censored.");
  const strata = strataOf(state);
  return { status: state.status, start: state.start || undefined, strata: strata.length ? strata : undefined };
}

/** The settings of a suggested time to an event. An event in doubt is left to the user.
 * @param {Suggestion} suggestion @returns {State}
 */
export function suggestedFollowUp({ request: { y, status, start, event, noise }, events }) {
  if (!status) return {};
  const subject = noise?.subject && { subject: noise.subject.column };
  return { y, status, start: start ?? "", event: events ? "" : String(event), ...subject };
}
