/** @import { Suggestion } from "../types.js" */
import { datasetRoute, get } from "./api.js";
import { address } from "./store.js";

/** @param {string} id @returns {Promise<Suggestion>} */
export const suggestionFor = (id) => get(`${datasetRoute(id)}/suggestion`);

/** @param {Suggestion} suggestion */
export const pageOf = (suggestion) => (suggestion.method === "path" ? "path" : "curve");

/** The page fills in the rest from the same suggestion. @param {Suggestion} suggestion */
export const addressOf = (suggestion) => address(pageOf(suggestion), { data: suggestion.request.data });
