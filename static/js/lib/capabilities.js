// What the server takes, and its words for each family. The pages ask here, and know no family by name.
import { get } from "./api.js";

/** A page awaits `loadCapabilities` beside its own first request, so that it costs no round trip. @type {Capabilities} */
export let capabilities;

export async function loadCapabilities() {
  capabilities ??= await get("capabilities");
}

/** Of a state or a fit. An unknown name is still sent, and the server says what is wrong with it. @param {HasFamily} holder */
const nameOf = ({ family = "" }) =>
  Object.hasOwn(capabilities.families, family) ? family : capabilities.default_family;

/** @param {HasFamily} holder */
export const familyOf = (holder) => capabilities.families[nameOf(holder)];

/** Whether a method takes the holder's family and, with that family, a field or one choice of it.
 * @param {string} method @param {HasFamily} holder @param {string} [choice]
 */
export function allows(method, holder, field = "family", choice) {
  const accepted = capabilities.methods[method]?.families[nameOf(holder)];
  return Boolean(choice ? accepted?.choices[field]?.includes(choice) : accepted?.fields.includes(field));
}

/** Whether a method takes the response as it is set. @param {string} method @param {State} state */
export const takesResponse = (method, state) => allows(method, state, state.offset ? "offset" : "family");

/** The intervals to ask for with predictions, beside that of the mean. @param {string} method @param {HasFamily} holder */
export const intervalsOf = (method, holder) =>
  allows(method, holder, "intervals", "prediction") ? ["prediction"] : undefined;

/** The method that a request to `fits/` is for. @param {Call} call */
export const methodIn = ({ route }) => route.split("/")[1];
