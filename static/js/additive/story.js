// An additive model in plain sentences, and as tables to download.

import { ratioSheets } from "../answers/ratios.js";
import { curveSheet } from "../curve/story.js";
import { byRecords, stacked } from "../export/csv.js";
import { strataOf } from "../family/follow-up.js";
import { familyOf } from "../lib/capabilities.js";
import { counted, joined, named, number, percent, prose } from "../lib/format.js";
import { isUnexplained } from "../noise/result.js";
import { firth, likelihood, outcome } from "../story/words.js";
import { coxSheets } from "../survival/sheets.js";
import { coxMethods, coxOf, findings } from "../survival/words.js";
import { surfaceText } from "./interactions.js";
import { isRandom, spreadText } from "./random.js";
import { columnsOf, KINDS, kindOf, termsOf } from "./terms.js";

/** @param {WaldTest | Comparison | null} test */
export const isClear = (test) => typeof test?.p_value === "number" && test.p_value < 0.05;

/** @param {Dataset} dataset @param {Term} term @returns {string} */
export function described(dataset, term) {
  const { k, df, degree, period, preset, monotone, by, knots, boundary, terms: members = [] } = term;
  const kind = kindOf(dataset, term);
  if (members.some((one) => typeof one !== "string"))
    return members.map((one) => (typeof one === "string" ? one : described(dataset, one))).join(" × ");
  const name = {
    smooth: `penalised ${period == null ? "" : "cyclic "}cubic regression spline`,
    random: term.slope == null ? "random intercept" : "random slope",
    tensor: "penalised tensor product",
    natural: "natural cubic spline",
  }[kind];
  const settings = Object.entries({ k, df, degree, period, by, knots, boundary }).flatMap(([key, value]) =>
    value == null ? [] : `${key} ${value}`,
  );
  const words = [name ?? KINDS.get(kind)?.name.toLowerCase(), ...settings, preset, monotone].filter(Boolean);
  return `${columnsOf({ ...term, by: undefined }).join(" × ")} (${words.join(", ")})`;
}

/** Which terms matter, as far as the tests can say. @param {CurveFit} fit */
function effects(fit) {
  const [{ stepwise }, terms] = [fit, (fit.terms ?? []).filter((term) => !isRandom(term))];
  const untested = terms.filter(({ test }) => test.p_value === null);
  if (stepwise && untested.length === terms.length)
    return `Selection kept ${fit.terms?.length ? `${named(fit.terms)}. There are no p-values, since the search would make them too small` : "no term"}.`;
  if (isUnexplained(fit))
    return "The residuals show a pattern that the tests do not allow for, so they cannot say which terms have an effect.";
  const clear = terms.filter(({ test }) => isClear(test));
  const curved = clear.filter(({ nonlinear }) => isClear(nonlinear));
  return prose(
    clear.length
      ? `The data show an effect (p < 0.05) of ${named(clear)}${curved.length ? `, and it is curved for ${named(curved)}` : ""}.`
      : untested.length < terms.length && `No ${untested.length ? "tested " : ""}term shows a clear effect.`,
    untested.length && `There is no test of ${named(untested)}.`,
  );
}

/** @param {Dataset} dataset @param {Curves} curves @param {State} state @returns {Story} */
export function storyOf(dataset, { fits: [fit] }, state) {
  const [terms, asked, cox] = [fit.terms ?? [], termsOf(state), coxOf(fit)];
  const strata = joined(strataOf(state));
  const tested = terms.some(({ test }) => test.p_value !== null);
  const direction = state.stepwise === "both" ? "in both directions" : state.stepwise;
  return {
    model: `${cox ? "a Cox" : "an additive"} model of ${counted(terms.length, "term")} for ${outcome(fit, state)}${strata && `, stratified by ${strata}`}`,
    shows: prose(
      cox
        ? findings(dataset, cox)
        : `It explains ${number(100 * Math.max(fit.deviance_explained ?? 0, 0), 3)}% of the ${familyOf(fit).least_squares ? "variance" : "deviance"}.`,
      !(cox && tested) && effects(fit),
      ...terms.filter(isRandom).map((term) => spreadText(term, fit)),
    ),
    careful: "Each effect holds the other terms fixed, and is an association, not proof of a cause.",
    methods: prose(
      `We modelled ${outcome(fit, state)} with an additive model of ${joined(
        asked.map((term) => described(dataset, term)),
        40,
      )}.`,
      ...terms.map(surfaceText),
      likelihood(fit, state),
      firth([fit], state),
      asked.some(({ kind, df }) => ["smooth", "tensor", "random"].includes(kind) && df == null) &&
        `Smoothing parameters${terms.some(isRandom) ? " and the variances of random terms" : ""} were chosen together by restricted maximum likelihood (REML).`,
      state.stepwise &&
        `Stepwise selection (${direction}, by ${state.select ? "BIC" : "AIC"}) kept ${named(terms, 40) || "no term"}.`,
      `The model had ${number(fit.df, 3)} effective degrees of freedom. Bands are pointwise ${percent(fit.coverage)} intervals${tested ? `, and terms were tested by Wald tests${terms.some(isRandom) ? ", or if random by the restricted likelihood ratio" : ""}` : ""}.`,
      cox && coxMethods(dataset, cox, state),
    ),
  };
}

/** @param {Curves} curves @returns {Sheets} */
export function sheetsOf({ fits: [fit] }) {
  const [{ terms = [], stepwise }, cox] = [fit, coxOf(fit)];
  const tests = terms.map(({ name, df, sd, test, nonlinear }) => ({
    ...test,
    term: name,
    df,
    sd,
    p_nonlinear: nonlinear?.p_value,
  }));
  const intercept = typeof fit.intercept === "object" && fit.intercept ? [fit.intercept] : [];
  const coefficients = [...intercept, ...terms.flatMap((term) => term.coefficients ?? [])];
  const curves = terms.flatMap(({ name, curve, levels }) =>
    (levels ?? (curve ? [{ level: "", curve }] : [])).map((one) => ({
      labels: [name, one.level],
      sheet: curveSheet(one.curve, "x"),
    })),
  );
  return {
    ...ratioSheets(fit),
    ...(cox && coxSheets(cox)),
    Terms: () =>
      byRecords(tests, [
        "term",
        "df",
        "statistic",
        "p_value",
        "p_nonlinear",
        ...(terms.some(isRandom) ? /** @type {const} */ (["sd"]) : []),
      ]),
    Coefficients:
      coefficients.length > 0 && (() => byRecords(coefficients, ["name", "estimate", "se", "lower", "upper"])),
    Curves: curves.length > 0 && (() => stacked(["term", "level"], curves)),
    Steps: stepwise && (() => byRecords(stepwise.steps, ["action", "term", "df", "deviance", "value"])),
  };
}
