import { datasetRoute, get } from "./api.js";
import { address, queryOf } from "./store.js";

/** @param {string} id @param {State} [wish] What is settled. @returns {Promise<Suggestion>} */
export const suggestionFor = (id, wish = {}) => get(`${datasetRoute(id)}/suggestion?${queryOf(wish)}`);

/** @param {Suggestion} suggestion */
export const pageOf = (suggestion) => (["path", "additive"].includes(suggestion.method) ? suggestion.method : "curve");

/** The page fills in the rest from the same suggestion. @param {Suggestion} suggestion */
export const addressOf = (suggestion) => address(pageOf(suggestion), { data: suggestion.request.data });
