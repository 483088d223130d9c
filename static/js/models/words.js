import { familyOf } from "../lib/capabilities.js";

const METHODS = new Map([
  ["smoothing-spline", "Smoothing spline"],
  ["regression-spline", "Regression spline"],
  ["additive", "Additive model"],
  ["path", "Penalised regression"],
  ["lars", "LARS"],
  ["subset", "Subset regression"],
  ["mars", "MARS"],
  ["cart", "Tree"],
  ["mart", "Boosted trees"],
]);

/** @param {ModelEntry} model */
export const kindOf = ({ method, y, family }) =>
  `${familyOf({ family }).censored ? (method === "path" ? "Penalised Cox model" : "Cox model") : (METHODS.get(method) ?? method)} for ${y}`;

/** @param {string} time */
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
