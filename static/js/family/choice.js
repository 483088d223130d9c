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

/** By response. @type {Map<string, Suggestion>} */
const picked = new Map();

/** What a suggestion says of the family. @param {Suggestion} suggestion @returns {State} */
export function pickedBy(suggestion) {
  picked.set(suggestion.request.y, suggestion);
  return { family: suggestion.request.family ?? "", ...suggestedFollowUp(suggestion) };
}

/** For a response that the user has just chosen, or the status that goes with a time. Nothing changes if there is no
 * suggestion.
 * @param {State} state @returns {Promise<State>}
 */
export async function pickFamily({ data = "", y, family, status, event, subject }) {
  const found = await suggestionFor(data, isCensored({ family }) ? { y, family } : { y }).then(pickedBy, () => ({}));
  const known = "status" in found && event && found.status === (status || y);
  return { ...found, ...(known && { event }), ...(subject && { subject }) };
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
