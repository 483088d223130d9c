// The family that the server picks for a response, with its reason; and a fit's own parameters.

import { familyOf } from "../lib/capabilities.js";
import { columnOf, isContinuous } from "../lib/columns.js";
import { number } from "../lib/format.js";
import { suggestionFor } from "../lib/suggestion.js";
import { isCensored, NO_FOLLOW_UP, suggestedFollowUp } from "./follow-up.js";

const NAMES = new Map([
  ["theta", "θ"],
  ["power", "Power"],
]);

/** By response. @type {Map<string, LikelyFit>} */
const picked = new Map();
/** @type {string | undefined} */
let suggestedSubject;

/** @param {Suggestion | undefined} first The table's first fit. */
export function noteSubject(first) {
  suggestedSubject = first?.request.noise?.subject?.column;
}

/** The columns that a suggestion counts its response out of. @param {LikelyFit} fit @returns {State} */
function countedBy({ request: { trials, failures, weights, offset } }) {
  const parts = {
    trials: trials ?? failures,
    failures: failures && "yes",
    weights,
    offset,
    log_offset: offset && "yes",
  };
  return Object.fromEntries(Object.entries(parts).flatMap(([key, value]) => (value ? [[key, value]] : [])));
}

/** What a suggestion says of the family and the rows.
 * @param {LikelyFit} fit @param {boolean} [explained] Whether the page shows its `why`, which may hold its `reason`.
 * @returns {State}
 */
export function pickedBy(fit, explained = false) {
  const { y, family, noise } = fit.request;
  const said = explained && fit.reason && fit.why?.startsWith(fit.reason.slice(0, -1));
  picked.set(y, said ? { ...fit, reason: null } : fit);
  const subject = noise?.subject && { subject: noise.subject.column };
  return { family: family ?? "", ...countedBy(fit), ...subject, ...suggestedFollowUp(fit) };
}

/** For a response that the user has just chosen, or the status that goes with a time. Nothing changes if there is no
 * suggestion.
 * @param {State} state @returns {Promise<State>}
 */
export async function pickFamily(state) {
  const { data = "", y, family, status, event, subject } = state;
  // What was suggested for another response does not hold for this one.
  const stale = [...picked.values()].map(countedBy).flatMap(Object.entries);
  const cleared = Object.fromEntries(stale.flatMap(([key, value]) => (state[key] === value ? [[key, ""]] : [])));
  const found = await suggestionFor(data, isCensored({ family }) ? { y, family } : { y }).then(pickedBy, () => ({}));
  const known = "status" in found && event && found.status === (status || y);
  return { ...cleared, ...found, ...(known && { event }), ...(subject && subject !== y && { subject }) };
}

/** What goes with leaving a time to an event. It stays one when another time is chosen, and its status becomes the
 * response of a family of events.
 * @param {Dataset} dataset @param {State} state @param {State} changes @returns {State}
 */
export function besideFamily(dataset, state, changes) {
  if (!("family" in changes) || !isCensored(state) || isCensored(changes)) return {};
  const time = columnOf(dataset, changes.y);
  if (time && isContinuous(time)) return { family: state.family, event: state.event, horizons: "", until: "" };
  const events = !changes.y && familyOf(changes).binary && state.status;
  return { ...NO_FOLLOW_UP, ...(events && { y: state.status, event: state.event }) };
}

/** Whether a setting is the user's own, and not a suggested subject. @param {State} state @param {string} key */
export const isChosen = (state, key) =>
  Boolean(state[key]) && !(key === "subject" && state.subject === suggestedSubject);

/** Unless the family is the default, or the user's own choice. @param {State} state */
export function familyReason(state) {
  const suggestion = picked.get(state.y ?? "");
  const own = familyOf(state);
  if (!suggestion?.reason || own !== familyOf(suggestion.request) || own === familyOf({})) return "";
  if (own.censored && suggestion.request.status !== state.status) return "";
  return `The family is ${own.censored ? own.title : own.distribution}, since ${suggestion.reason}`;
}

/** @param {object} result @returns {KeyNumbers} */
export const parameterNumbers = (result) =>
  Object.entries(("parameters" in result && result.parameters) || {}).map(([name, value]) => [
    NAMES.get(name) ?? name,
    number(value),
  ]);

/** Outside least squares σ has no units of y, and its square is what users know. @param {HasFamily} fit @param {Value | undefined} sigma
 * @returns {KeyNumbers}
 */
export function scaleNumbers(fit, sigma) {
  if (sigma === undefined) return [];
  return [familyOf(fit).least_squares ? ["σ", number(sigma)] : ["Dispersion", number(sigma && sigma ** 2)]];
}
