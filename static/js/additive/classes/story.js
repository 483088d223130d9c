// An additive model of classes in plain sentences, and as tables to download.

import { stepText } from "../../answers/steps.js";
import { placesOn } from "../../answers/words.js";
import { byColumns, byRecords, stacked } from "../../export/csv.js";
import { familyOf } from "../../lib/capabilities.js";
import { columnOf } from "../../lib/columns.js";
import { intervalTexts, ratios } from "../../lib/digits.js";
import { counted, joined, named, number, percent, prose } from "../../lib/format.js";
import { isUnexplained } from "../../noise/result.js";
import { likelihood } from "../../story/words.js";
import { surfaceText } from "../interactions.js";
import { isRandom, spreadText } from "../random.js";
import { described, isClear } from "../story.js";
import { termsOf } from "../terms.js";

const MOST_TURNS = 4;
const DOUBTS = ["odds-not-proportional", "separation", "autocorrelation"];

/** @param {Dataset} dataset @param {string} name @param {Cell} cell */
export const valueText = (dataset, name, cell) =>
  typeof cell === "number" ? placesOn(columnOf(dataset, name)).place(cell) : String(cell);

/** For its step, if it has one. @param {Pick<ClassCoefficient, "odds_ratio" | "step_odds_ratio">} coefficient */
export function oddsTexts({ odds_ratio, step_odds_ratio }) {
  const { estimate, lower, upper } = step_odds_ratio ?? odds_ratio;
  return intervalTexts([estimate, lower, upper], ratios);
}

/** The curve along the number whose effect is clearest, or else the first. @param {AdditiveClassFit} fit @returns {ClassCurve | undefined} */
export function leadingCurve({ curves, terms }) {
  /** @param {ClassCurve} curve */
  const doubt = ({ column }) =>
    Math.min(...terms.filter(({ columns }) => columns.includes(column)).map(({ test }) => test.p_value ?? 1));
  return curves.filter(({ categorical }) => !categorical).sort((a, b) => doubt(a) - doubt(b))[0] ?? curves[0];
}

/** Which class is the likeliest, and where that changes. The ends, where few rows lie, are left out.
 * @param {Dataset} dataset @param {AdditiveClassFit} fit @param {ClassCurve} curve
 */
function likeliest(dataset, { levels, held }, { column, x, classes, observed }) {
  const [low, high] = [observed.x[0] ?? 0, observed.x.at(-1) ?? 0];
  const best = x.flatMap((at, i) => {
    const chances = levels.map((level) => classes[level].mean[i] ?? NaN);
    const level = levels[chances.indexOf(Math.max(...chances))];
    return level !== undefined && at !== null && at >= low && at <= high ? { at, level } : [];
  });
  const turns = best.filter(({ level }, i) => level !== best[i - 1]?.level);
  if (!turns.length || turns.length > MOST_TURNS) return "";
  const [from, to] = [low, high].map((end) => valueText(dataset, column, end));
  const others = Object.keys(held).length > 1 ? ", and with the other columns at typical values" : "";
  const lead = `For ${column} from ${from} to ${to}, where most rows lie${others}, the likeliest class is`;
  if (turns.length === 1) return `${lead} ${turns[0].level}.`;
  const later = turns.slice(1).map(({ at, level }) => `${level} from about ${valueText(dataset, column, at)}`);
  return `${lead} ${turns[0].level} at first, then ${later.join(", then ")}.`;
}

/** Of the clearest term that has just one, and whose column is in no other. @param {AdditiveClassFit} fit */
function oddsRatio({ terms, coverage, warnings }) {
  /** @param {ClassTerm} own */
  const alone = (own) => terms.every((one) => one === own || !one.columns.some((name) => own.columns.includes(name)));
  const [term] = terms
    .filter(alone)
    .filter(({ test, coefficients }) => isClear(test) && coefficients?.length === 1)
    .sort((a, b) => Number(a.test.p_value) - Number(b.test.p_value));
  if (!term?.coefficients || warnings.some(({ code }) => DOUBTS.includes(code))) return "";
  const [{ name, step, ...own }] = term.coefficients;
  const [ratio, ends] = oddsTexts(own);
  const rise = step ? `Each rise of ${stepText(step)} in ${name}` : `Each unit of the term ${name}`;
  const change = term.baseline == null ? rise : `Against ${term.baseline}, ${name}`;
  return `${change} multiplies the odds of a higher class by ${ratio} (${percent(coverage)} interval ${ends}).`;
}

/** @param {AdditiveClassFit} fit */
function effects(fit) {
  if (isUnexplained(fit))
    return "The rows do not look independent, so the tests cannot say which terms have an effect.";
  const tested = fit.terms.filter((term) => !isRandom(term) && term.test.p_value !== null);
  const clear = tested.filter(({ test }) => isClear(test));
  if (clear.length) return `The data show an effect (p < 0.05) of ${named(clear)}.`;
  // Wald’s test loses its power where an effect is so strong that it separates the classes.
  return tested.length && !fit.warnings.some(({ code }) => code === "separation") && "No term shows a clear effect.";
}

/** @param {Dataset} dataset @param {AdditiveClassFit} fit @param {State} state @returns {Story} */
export function classStory(dataset, fit, state) {
  const [{ terms, levels }, { ordered }, curve] = [fit, familyOf(fit), leadingCurve(fit)];
  const penalised = termsOf(state).some(({ kind, df }) => ["smooth", "tensor", "random"].includes(kind) && df == null);
  return {
    model: `an additive model of ${counted(terms.length, "term")} for the ${levels.length} ${ordered ? "ordered " : ""}classes of ${state.y}`,
    shows: prose(
      `It explains ${number(100 * Math.max(fit.deviance_explained ?? 0, 0), 3)}% of the deviance.`,
      effects(fit),
      curve && !curve.categorical && likeliest(dataset, fit, curve),
      ordered && oddsRatio(fit),
      ...terms.filter(isRandom).map((term) => spreadText(term, fit)),
    ),
    careful: "Each effect holds the other terms fixed, and is an association, not proof of a cause.",
    methods: prose(
      `We modelled ${state.y} (${ordered ? levels.join(" < ") : joined(levels, 50)}) with an additive model of ${joined(
        termsOf(state).map((term) => described(dataset, term)),
        40,
      )}.`,
      ...terms.map(surfaceText),
      likelihood(fit, state),
      fit.added_cases &&
        "Since the classes were separated, each gained half its leverage in each row, as in Firth’s method, which keeps the fit finite.",
      penalised &&
        `Smoothing parameters were chosen together by restricted maximum likelihood (REML)${ordered ? "" : ", each shared by all the classes"}.`,
      `The model had ${number(fit.df, 3)} effective degrees of freedom. Bands are pointwise ${percent(fit.coverage)} intervals from each class’s log odds, and terms were tested by Wald tests${terms.some(isRandom) ? ", or if random by the restricted likelihood ratio" : ""}.`,
      fit.proportional_odds && "Proportional odds were checked by a score test.",
    ),
  };
}

/** @param {AdditiveClassFit} fit @returns {Sheets} */
export function classSheets({ terms, levels, curves, cuts, intercepts }) {
  const tests = terms.map(({ name, df, test }) => ({ ...test, term: name, df }));
  const slopes = terms
    .flatMap((term) => term.coefficients ?? [])
    .map((one) => ({
      ...one,
      class: one.level,
      odds_ratio: one.odds_ratio.estimate,
      step_odds_ratio: one.step_odds_ratio?.estimate,
    }));
  const constants = (intercepts ?? []).map((one) => ({
    ...one,
    name: "(Intercept)",
    class: one.name,
    odds_ratio: null,
    step: null,
    step_odds_ratio: null,
  }));
  const coefficients = [...constants, ...slopes];
  const chances = curves.flatMap(({ column, x, classes }) =>
    levels.map((level) => ({
      labels: [column, level],
      sheet: byColumns([
        ["x", x],
        ["probability", classes[level].mean],
        ["lower", classes[level].lower ?? undefined],
        ["upper", classes[level].upper ?? undefined],
      ]),
    })),
  );
  return {
    Terms: () => byRecords(tests, ["term", "df", "statistic", "p_value"]),
    Coefficients:
      coefficients.length > 0 &&
      (() =>
        byRecords(coefficients, [
          "name",
          "class",
          "estimate",
          "se",
          "lower",
          "upper",
          "odds_ratio",
          "step",
          "step_odds_ratio",
        ])),
    Cuts: cuts && (() => byRecords(cuts, ["name", "estimate", "se", "lower", "upper"])),
    Curves: chances.length > 0 && (() => stacked(["column", "class"], chances)),
  };
}
