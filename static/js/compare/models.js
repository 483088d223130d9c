// The models that suit a table, each as a request and as the state of its own page.

import { allows, familyOf, takesResponse } from "../lib/capabilities.js";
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

  /** @param {string} key @param {string} name @param {Payload[] | string[] | (Payload | string)[]} terms */
  const additive = (key, name, terms) => {
    const specs = terms.map((term) => (typeof term === "string" ? { kind: plainKind(term), column: term } : term));
    return {
      key,
      name,
      method: "additive",
      request: { x: terms },
      page: "additive",
      state: { x: JSON.stringify(specs) },
    };
  };
  /** @param {string} name */
  const plainKind = (name) =>
    dataset.columns.find((one) => one.name === name)?.type === "category" ? "category" : "linear";
  /** @param {string} key @param {string} name @param {Payload} request @param {State} own */
  const path = (key, name, request, own) => {
    const shown = { x: listed, rule: "cv-min", folds: "5", ...own };
    return { key, name, method: "path", request: { x, ...TUNED, ...request }, page: "path", state: shown };
  };
  /** @param {string} method @param {string} name */
  const adaptive = (method, name) => {
    return {
      key: method,
      name,
      method,
      request: { x, partial_dependence: [] },
      page: "adaptive",
      state: { x: listed, method },
    };
  };
  const smooths = x.map((column) => (curved.has(column) ? { kind: "smooth", column, k: curves > 3 ? 6 : 10 } : column));
  /** @type {[boolean, Model][]} */
  const models = [
    [x.length <= 100 && 2 * columns < dataset.rows, additive("linear", "Linear", x)],
    [
      curves > 0 && x.length <= 20 && 2 * (columns + 4 * curves) < dataset.rows,
      additive("additive", "Additive", smooths),
    ],
    [true, path("lasso", "Lasso", {}, {})],
    [true, path("ridge", "Ridge", { penalty: { kind: "ridge" } }, { penalty: "ridge" })],
    [x.length > 1, path("net", "Elastic net", { penalty: { kind: "elastic-net" } }, { penalty: "elastic-net" })],
    // Without least squares it would take longer than all the rest.
    [
      familyOf(state).least_squares && x.length > 2 && columns <= 300,
      path("relaxed", "Relaxed lasso", { relax: 0.5 }, { relax: "0.5" }),
    ],
    [
      x.length > 1 && x.length <= 100,
      {
        key: "subset",
        name: search === "forward" ? "Forward selection" : "Best subset",
        method: "subset",
        request: { x, search },
        page: "subset",
        state: { x: listed, search },
      },
    ],
    [columns <= 200, adaptive("mars", "MARS")],
    [columns <= 200, adaptive("cart", "Pruned tree")],
    [columns <= 200, adaptive("mart", "Boosted trees")],
  ];
  return models.filter(([suits, { method }]) => suits && takesResponse(method, state)).map(([, model]) => model);
}

/** @param {Dataset} dataset @param {State} state */
export function picked(dataset, state) {
  const keys = (state.models || QUICK).split(",");
  return suitable(dataset, state).filter(({ key }) => keys.includes(key) || keys.includes("all"));
}
