// The part of a request that says which path to follow, and how.

import { allows } from "../lib/capabilities.js";
import { numeric } from "../response.js";

/** @type {Options} */
const PENALTIES = [
  ["", "Lasso"],
  ["ridge", "Ridge"],
  ["elastic-net", "Elastic net"],
  ["group-lasso", "Group lasso"],
  ["lq", "Lq"],
  ["tikhonov", "Tikhonov"],
  ["lars-lasso", "Lasso by LARS"],
  ["lars-lar", "Least angle"],
  ["lars-stagewise", "Forward stagewise"],
];
/** @type {Options} */
const SOLVERS = [
  ["", "Automatic"],
  ["coordinate-descent", "Coordinate descent"],
  ["ista", "ISTA"],
  ["fista", "FISTA"],
  ["lars", "LARS"],
];
export const POWERS = "0.5, 1, 1.5, 2";

/** @param {State} state */
export const penaltiesFor = (state) =>
  PENALTIES.filter(([key]) =>
    key.startsWith("lars-")
      ? allows("lars", state, "variant", key.slice(5))
      : allows("path", state, "penalty", key || "lasso"),
  );
/** Its key and its name. @param {State} state */
export const penaltyOf = (state) => penaltiesFor(state).find(([key]) => key === state.penalty) ?? PENALTIES[0];
/** @param {State} state */
export const isLars = (state) => penaltyOf(state)[0].startsWith("lars-");
/** @param {State} state */
export const methodOf = (state) => (isLars(state) ? "lars" : "path");

/** @param {string} text @param {string} what */
function numbers(text, what) {
  const values = text.match(/[^\s,]+/g)?.map(Number) ?? [];
  if (!values.length || values.some(Number.isNaN)) throw new Error(`${what} needs numbers with commas between them.`);
  return values;
}

/** @param {State} state */
const powers = ({ q }) => (q || POWERS).split(/[\s,]+/).map(Number);

/** Whether the penalty sets coefficients to 0. @param {State} state */
export function selects(state) {
  const [kind] = penaltyOf(state);
  if (kind === "lq") return powers(state).every((q) => q <= 1);
  return ["", "group-lasso"].includes(kind) || (kind === "elastic-net" && numeric(state.alpha) !== 0);
}

/** The server says which suit the family. Of those, LARS needs the lasso, and q < 1 needs coordinate descent. @param {State} state */
export function solversFor(state) {
  const [kind] = penaltyOf(state);
  const suited = kind === "lq" && powers(state).some((q) => q < 1) ? 2 : kind ? 4 : undefined;
  return SOLVERS.slice(0, suited).filter(([solver]) => allows("path", state, "solver", solver || "auto"));
}

/** @typedef {{factor?: string, sign?: string, group?: string}} TermSettings */
/** @param {State} state @returns {Map<string, TermSettings>} */
export const termSettings = (state) => new Map(JSON.parse(state.terms || "[]"));

/** The settings of single terms that the penalty can use. @param {State} state @returns {(keyof TermSettings)[]} */
export function termFields(state) {
  const [kind] = penaltyOf(state);
  if (isLars(state)) return [];
  if (kind === "tikhonov") return state.difference === "matrix" ? [] : ["factor"];
  if (kind !== "group-lasso") return allows("path", state, "signs") ? ["factor", "sign"] : ["factor"];
  return state.orthonormalize ? ["factor", "group"] : ["factor", "sign", "group"];
}

/** @param {State} state @param {string[]} names @param {keyof TermSettings} field @returns {[string, string][]} */
function given(state, names, field) {
  const settings = termFields(state).includes(field) ? termSettings(state) : new Map();
  return names
    .map((name) => /** @type {[string, string]} */ ([name, settings.get(name)?.[field]]))
    .filter(([, v]) => v);
}

/** @param {State} state @param {string[]} names */
function penalty(state, names) {
  const kind = penaltyOf(state)[0] || "lasso";
  if (kind === "elastic-net") return { kind, alpha: numeric(state.alpha) };
  if (kind === "lq") return { kind, q: numbers(state.q || POWERS, "The power q") };
  if (kind === "group-lasso") {
    const members = Map.groupBy(given(state, names, "group"), ([, group]) => group).values();
    const groups = [...members].map((group) => group.map(([name]) => name));
    return { kind, groups, alpha: numeric(state.within), orthonormalize: Boolean(state.orthonormalize) };
  }
  if (kind !== "tikhonov") return { kind };
  if (state.difference !== "matrix") return { kind, difference: Number(state.difference || 1) };
  const rows = (state.matrix ?? "").split(";").filter((row, i) => row.trim() || !i);
  return { kind, matrix: rows.map((row) => numbers(row, "Each row of the matrix")) };
}

/** @param {[string, unknown][]} entries */
const ifAny = (entries) => (entries.length ? Object.fromEntries(entries) : undefined);

/** @param {State} state @param {string[]} names The terms in the model. @returns {Payload} */
export function penaltyRequest(state, names) {
  const [kind] = penaltyOf(state);
  if (isLars(state)) {
    return { variant: kind.replace("lars-", ""), step: kind === "lars-stagewise" ? numeric(state.step) : undefined };
  }
  const weighted = given(state, names, "factor").find(([, value]) => ![0, 1].includes(Number(value)));
  if (kind === "tikhonov" && weighted)
    throw new Error(
      `Tikhonov takes a penalty factor of 0 or 1 only. Change that of ${weighted[0]} under Single terms.`,
    );
  const relax = state.relax === "cv" ? [0, 0.25, 0.5, 0.75, 1] : numeric(state.relax);
  const wanted = {
    penalty: penalty(state, names),
    penalty_factors: ifAny(given(state, names, "factor").map(([name, value]) => [name, Number(value)])),
    signs: ifAny(given(state, names, "sign")),
    adaptive: kind === "tikhonov" ? undefined : numeric(state.adaptive),
    ...(selects(state) ? { relax, stability: state.stability ? {} : undefined } : {}),
    solver: solversFor(state).find(([key]) => key === state.solver)?.[0] || undefined,
    trace: state.trace ? true : undefined,
  };
  return Object.fromEntries(Object.entries(wanted).filter(([field]) => allows("path", state, field)));
}
