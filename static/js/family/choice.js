// The family that the server picks for a response, with its reason; and a fit's own parameters.

import { familyOf } from "../lib/capabilities.js";
import { number } from "../lib/format.js";
import { suggestionFor } from "../lib/suggestion.js";
import { isCensored, suggestedFollowUp } from "./follow-up.js";

const NAMES = new Map([
  ["theta", "θ"],
  ["power", "Power"],
]);

/** By response. @type {Map<string, Suggestion>} */
const picked = new Map();

/** What a suggestion says of the family. @param {Suggestion} suggestion @returns {State} */
export function pickedBy(suggestion) {
  picked.set(suggestion.request.y, suggestion);
  return { family: suggestion.request.family ?? "", ...suggestedFollowUp(suggestion.request) };
}

/** For a response that the user has just chosen, or the status that goes with a time. Nothing changes if there is no
 * suggestion.
 * @param {State} state @returns {Promise<State>}
 */
export const pickFamily = ({ data = "", y, family }) =>
  suggestionFor(data, isCensored({ family }) ? { y, family } : { y }).then(pickedBy, () => ({}));

/** Unless the family is the default, or the user's own choice. @param {State} state */
export function familyReason(state) {
  const suggestion = picked.get(state.y ?? "");
  const own = familyOf(state);
  if (!suggestion?.reason || own !== familyOf(suggestion.request) || own === familyOf({})) return "";
  return `The family is ${own.distribution}, since ${suggestion.reason}`;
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
