// The model's key numbers and its table of terms.

import { scaleNumbers } from "../family/choice.js";
import { familyOf } from "../lib/capabilities.js";
import { el, footnote } from "../lib/dom.js";
import { number, prose, pValue } from "../lib/format.js";
import { outcome } from "../story/words.js";
import { numeric, stats, table } from "../ui/table.js";
import { isRandom } from "./random.js";

/** @param {Pick<CurveFit, "family" | "df" | "deviance" | "deviance_explained" | "aic" | "sigma" | "rows">} fit @returns {KeyNumbers} */
export function keyNumbers({ family, df, deviance, deviance_explained: share, aic, sigma, rows }) {
  return [
    ["df", number(df)],
    ["Deviance", number(deviance)],
    ["Explained", typeof share === "number" ? `${(100 * Math.max(share, 0)).toFixed(1)}%` : "–"],
    ["AIC", number(aic)],
    ...scaleNumbers({ family }, sigma),
    ["Rows used", number(rows.used)],
  ];
}

/** @param {TermFit} term */
function basisVerdict({ basis_check: check }) {
  if (!check) return null;
  const k = check.k.join(" × ");
  if (check.too_small) return el("strong", { className: "caution" }, `${k}: too small`);
  return check.p_value === null ? k : `${k} (p ${pValue(check.p_value)})`;
}

/** @param {CurveFit} fit */
function testsNote({ terms = [], stepwise }) {
  if (!terms.length) return "Selection kept no term, so the model has no predictor.";
  const untested = terms.filter(({ test }) => test.p_value === null).length;
  if (stepwise && untested === terms.length)
    return "A search keeps the terms that look best on these rows, so p-values from the same rows would be too small, and none are given. Turn Stepwise off to test the terms that you chose.";
  return prose(
    "Each test allows for the other terms, and is approximate for a smooth. A smooth by a category is tested over all its levels together. A large p means that these data do not show an effect, not that there is none.",
    terms.some(isRandom) && "A random term is tested by its likelihood ratio, for whether its levels differ at all.",
    untested && "A term with no p has no valid test on these data.",
  );
}

/** @param {CurveFit} fit @param {State} state */
export function summaryParts(fit, state) {
  const random = fit.terms?.some(isRandom);
  const headings = [
    "Term",
    ...numeric("df", familyOf(fit).has_scale ? "F" : "χ²", "p: any effect", "p: non-linear"),
    ...(random ? [{ title: "SD", hint: "Of a random term’s effects", numeric: true }] : []),
    { title: "Check of k", hint: "Whether more knots would find pattern in the residuals", numeric: true },
  ];
  const rows = (fit.terms ?? []).map((term) => [
    term.name,
    number(term.df, 3),
    number(term.test.statistic, 3),
    pValue(term.test.p_value),
    term.nonlinear && pValue(term.nonlinear.p_value),
    ...(random ? [isRandom(term) ? number(term.sd, 3) : null] : []),
    basisVerdict(term),
  ]);
  return [
    el("h2", {}, `Additive model for ${outcome(fit, state)}`),
    familyOf(fit).censored ? "" : el("div", { id: "numbers" }, stats(keyNumbers(fit))),
    rows.length ? table("Terms", headings, rows) : "",
    footnote(testsNote(fit)),
  ];
}
