// The models that suit a table, each as a request and as the state of its own page.

import { allows, capabilities, familyOf, takesResponse } from "../lib/capabilities.js";
import { columnOf } from "../lib/columns.js";
import { chosen, curvable, encode } from "../path/predictors.js";

/** @typedef {{key: string, name: string, method: string, request: Payload, page: string, state: State}} Model */

const QUICK = "linear,additive,lasso,ridge";
const TUNED = { select: "cv-min", cv: { folds: 5 } };

/** @param {Dataset} dataset @param {State} state @returns {Model[]} */
export function suitable(dataset, state) {
  const [x, curved] = [chosen(dataset, state), curvable(dataset)];
  const levels = new Map(dataset.columns.map((one) => [one.name, one.type === "category" ? (one.distinct ?? 2) : 2]));
  const columns = x.reduce((total, name) => total + (levels.get(name) ?? 2) - 1, 0);
  const curves = x.filter((name) => curved.has(name)).length;
  // The column that makes the folds is no predictor, on a model's own page either.
  const listed = encode(dataset, new Set(x));
  const search = allows("subset", state, "search", "exhaustive") && x.length <= 25 ? "exhaustive" : "forward";

  /** @param {string} column */
  const plain = (column) => ({ kind: columnOf(dataset, column)?.type === "category" ? "category" : "linear", column });
  /** @param {(Payload | string)[]} terms */
  const additive = (terms) => {
    const specs = terms.map((term) => (typeof term === "string" ? plain(term) : term));
    return { method: "additive", request: { x: terms }, page: "additive", state: { x: JSON.stringify(specs) } };
  };
  /** @param {string} method @param {string} page @param {Payload} request @param {State} own */
  const list = (method, page, request, own) => ({
    method,
    request: { x, ...request },
    page,
    state: { x: listed, ...own },
  });
  /** @param {Payload} request @param {State} own */
  const path = (request, own) => list("path", "path", { ...TUNED, ...request }, { rule: "cv-min", folds: "5", ...own });
  /** @param {string} kind */
  const penalised = (kind) => path({ penalty: { kind } }, { penalty: kind });
  /** @param {string} method */
  const adaptive = (method) => list(method, "adaptive", { partial_dependence: [] }, { method });
  const smooths = x.map((column) => (curved.has(column) ? { kind: "smooth", column, k: curves > 3 ? 6 : 10 } : column));
  const searched = search === "forward" ? "Forward selection" : "Best subset";
  const smoothable = curves > 0 && x.length <= 20 && 2 * (columns + 4 * curves) < dataset.rows;
  // Without least squares it would take longer than all the rest.
  const relaxable = familyOf(state).least_squares && x.length > 2 && columns <= 300;
  /** @type {[key: string, name: string, suits: boolean, Omit<Model, "key" | "name">][]} */
  const models = [
    ["linear", "Linear", x.length <= 100 && 2 * columns < dataset.rows, additive(x)],
    ["additive", "Additive", smoothable, additive(smooths)],
    ["lasso", "Lasso", true, path({}, {})],
    ["ridge", "Ridge", true, penalised("ridge")],
    ["net", "Elastic net", x.length > 1, penalised("elastic-net")],
    ["relaxed", "Relaxed lasso", relaxable, path({ relax: 0.5 }, { relax: "0.5" })],
    ["subset", searched, x.length > 1 && x.length <= 100, list("subset", "subset", { search }, { search })],
    ["mars", "MARS", columns <= 200, adaptive("mars")],
    ["cart", "Pruned tree", columns <= 200, adaptive("cart")],
    ["mart", "Boosted trees", columns <= 200, adaptive("mart")],
  ];
  return models.flatMap(([key, name, suits, own]) =>
    suits && takesResponse(own.method, state) ? { key, name, ...own } : [],
  );
}

/** @param {Dataset} dataset @param {State} state */
export function picked(dataset, state) {
  const keys = (state.models || QUICK).split(",");
  return suitable(dataset, state).filter(({ key }) => keys.includes(key) || keys.includes("all"));
}

/** The other families whose likelihoods may be of the same kind. The server has the last word. @param {State} state */
export function rivals(state) {
  const own = familyOf(state);
  const kinds = /** @type {const} */ (["has_scale", "binary", "categorical", "censored"]);
  return Object.entries(capabilities.families).filter(
    ([, other]) => other !== own && kinds.every((kind) => other[kind] === own[kind]),
  );
}

/** @param {State} state */
export const rivalOf = (state) => rivals(state).find(([name]) => name === state.also)?.[0];

/** Those that are picked, and the same again in a second family. @param {Dataset} dataset @param {State} state @returns {Model[]} */
export function entered(dataset, state) {
  const [models, rival] = [picked(dataset, state), rivalOf(state)];
  if (!rival) return models;
  const other = { family: rival };
  const inAddress = { family: rival === capabilities.default_family ? "" : rival };
  const twins = picked(dataset, { ...state, ...other })
    .filter(({ key }) => models.some((model) => model.key === key))
    .map((model) => ({ ...model, request: { ...model.request, ...other }, state: { ...model.state, ...inAddress } }));
  /** @param {Model[]} some @param {HasFamily} holder */
  const named = (some, holder) =>
    some.map((one) => ({ ...one, name: `${one.name} (${familyOf(holder).distribution})` }));
  return [...named(models, state), ...named(twins, other)];
}
