import { datasetRoute, get } from "./api.js";
import { address, queryOf } from "./store.js";

/** @param {string} id @param {State} [wish] What is settled. @returns {Promise<Suggestion>} */
export const suggestionFor = (id, wish = {}) => get(`${datasetRoute(id)}/suggestion?${queryOf(wish)}`);

/** @param {Suggestion} suggestion @returns {LikelyFit[]} */
export const likelyFits = (suggestion) => [suggestion, ...(suggestion.alternatives ?? [])];

/** @param {LikelyFit} fit */
export const pageOf = ({ method }) => (["path", "additive"].includes(method) ? method : "curve");

/** The page fills in the rest from the same suggestion. @param {LikelyFit} fit @param {number} place Among `likelyFits`. */
export const addressOf = (fit, place = 0) =>
  address(pageOf(fit), { data: fit.request.data, likely: place ? String(place) : "" });
