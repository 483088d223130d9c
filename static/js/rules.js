// The rules that choose one model among those of a path, a search or a pruning.
import { allows } from "./lib/capabilities.js";
import { choice, entry } from "./ui/fields.js";

/** Each is a choice of the request's `select`, or else a field that takes a number. @type {Record<string, string>} */
export const RULES = {
  gcv: "GCV",
  bic: "BIC",
  aic: "AIC",
  cp: "Mallows’s Cp",
  "cv-1se": "Cross-validation, one SE",
  "cv-min": "Cross-validation, minimum",
  size: "A given size",
  lambda: "A given λ",
  df: "A given df",
  bound: "A bound on the penalty",
  max_rss: "A residual sum of squares",
};

/** Those that the method takes, the default first. @param {string} method @param {State} state @param {string[]} first */
export const rulesOf = (method, state, ...first) =>
  [...new Set([...first, ...Object.keys(RULES)])].filter(
    (rule) => allows(method, state, "select", rule) || allows(method, state, rule),
  );

/** The rule that leaves the choice to the server, which turns to cross-validation if the rows belong together. */
export const AUTOMATIC = "auto";

/** The request's `select`. @param {string} rule */
export const selecting = (rule) => ({ select: rule === AUTOMATIC ? undefined : rule });

/** A setting that is not on offer reads as the first that is. @param {string[]} offered @param {string | undefined} wanted */
export const among = (offered, wanted) => offered.find((one) => one === wanted) ?? offered[0];

/** The rule that chooses a model's size, and a size given by hand, which starts from `current`.
 * @param {(state: State) => string[]} rulesFor @param {string} help @param {() => number | string} current
 */
export function sizeFields(rulesFor, help, current) {
  /** @param {State} state */
  const value = (state) => among(rulesFor(state), state.rule);
  /** @param {string} rule */
  const changes = (rule) => ({ rule, size: rule === "size" ? String(current()) : "" });
  return [
    choice({ key: "rule", label: "Choose the size by", help, value, changes }, (state) =>
      rulesFor(state).map((rule) => [rule, rule === AUTOMATIC ? "Automatic" : RULES[rule]]),
    ),
    entry({ key: "size", label: "Size", when: (state) => value(state) === "size" }, { min: "0" }),
  ];
}
