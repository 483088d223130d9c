// A path in plain sentences, and as tables to download.
import { byColumns } from "../export/csv.js";
import { isCensored } from "../family/follow-up.js";
import { foldsText, HELD_OUT_TIMES } from "../folds.js";
import { counted, joined, number, prose } from "../lib/format.js";
import { chosenBy, heldOutGain, likelihood, outcome, STRAIGHT } from "../story/words.js";
import { coefficientSheet } from "../ui/coefficients.js";
import { classSheet, cutsOf, linksOf, pathsOf } from "./classes.js";
import { concordanceWords, hazardSheet } from "./hazards.js";
import { keptColumns } from "./model.js";
import { isLars, penaltyOf, selects, termFields, termSettings } from "./penalty.js";
import { chosen } from "./predictors.js";

const NAMES = new Map([
  ["", "a lasso"],
  ["ridge", "a ridge regression"],
  ["elastic-net", "an elastic net"],
  ["group-lasso", "a group lasso"],
  ["lq", "an Lq-penalised regression"],
  ["tikhonov", "a Tikhonov regression"],
  ["lars-lasso", "a lasso by LARS"],
  ["lars-lar", "a least angle regression"],
  ["lars-stagewise", "a forward stagewise regression"],
]);

/** @param {PenalisedFit} fit @param {number} size @param {string} [level] */
function direction(fit, size, level) {
  if (isCensored(fit)) return `${size > 0 ? "higher" : "lower"} hazard`;
  if (level !== undefined) return `${size > 0 ? "towards" : "away from"} ${level}`;
  if (fit.cuts) return `towards ${size > 0 ? "higher" : "lower"} classes`;
  return size > 0 ? "positive" : "negative";
}

/** Of several powers, it is the chosen one that counts. @param {PenalisedFit} fit @param {State} state */
const isSparse = ({ chosen: { q } }, state) => (q == null ? selects(state) || isLars(state) : q <= 1);

/** @param {PenalisedFit} fit */
function shrinkage(fit) {
  if (fit.chosen.relax === 0)
    return "The kept columns were refitted with no penalty on the rows that chose them, so their effects may be overstated";
  return isCensored(fit) ? "Hazard ratios are shrunk towards 1" : "Coefficients are shrunk towards 0";
}

/** @param {PenalisedFit} fit @param {"q" | "relax"} setting */
function among({ candidates }, setting) {
  const tried = [...new Set(candidates?.map((one) => String(one[setting])))];
  return tried.length > 1 ? `, chosen along with λ from ${joined(tried, 20)}` : "";
}

/** @param {PenalisedFit} fit @param {State} state */
function findings(fit, state) {
  const [kept, all] = [keptColumns(fit), Object.keys(fit.scales).length * linksOf(fit).length];
  if (!kept.length && isCensored(fit)) return "The chosen model keeps no column: it is the baseline hazard alone.";
  if (!kept.length)
    return `The chosen model keeps no column: ${fit.levels ? "each class has its share of the rows" : "it is the intercept alone"}.`;
  const strongest = kept.slice(0, 3).map(({ name, level, size }) => `${name} (${direction(fit, size, level)})`);
  const count =
    isSparse(fit, state) || kept.length < all
      ? `It keeps ${number(kept.length)} of ${counted(all, "coefficient")}.`
      : "It shrinks the coefficients, and drops none.";
  return prose(
    count,
    `The strongest ${kept.length > 1 ? "are" : "is"} ${joined(strongest)}.`,
    isCensored(fit)
      ? concordanceWords(fit)
      : heldOutGain(fit.cv?.mean[fit.lambdas.indexOf(fit.chosen.lambda)], fit.cv?.null_mean),
  );
}

/** @param {PenalisedFit} fit @param {State} state */
function refinements(fit, state) {
  const { factors, classes, cuts, levels = [] } = fit;
  const { q, relax } = fit.chosen;
  const [kind] = penaltyOf(state);
  const own = [...termSettings(state)].flatMap(([name, settings]) => {
    const used = termFields(state).flatMap((key) => (settings[key] ? `${key} ${settings[key]}` : []));
    return used.length ? `${name} (${used.join(", ")})` : [];
  });
  return prose(
    classes && `Each of the ${number(levels.length)} classes had its own coefficients, each penalised on its own.`,
    cuts &&
      `The classes, in the order ${joined(levels, 50)}, shared their slopes (proportional odds), and the cuts were not penalised.`,
    kind === "elastic-net" && `Its mixing parameter α was ${state.alpha || 0.5}.`,
    kind === "group-lasso" &&
      Number(state.within) > 0 &&
      `A share ${state.within} of the penalty acted on single coefficients.`,
    kind === "group-lasso" && state.orthonormalize && "Each group was orthonormalised.",
    kind === "tikhonov" &&
      `The penalty was on ${state.difference === "matrix" ? "a given matrix times" : `differences of order ${state.difference || 1} of`} the coefficients.`,
    kind === "lars-stagewise" && state.step && `The step was ${state.step}.`,
    q != null && `The power q was ${q}${among(fit, "q")}.`,
    `Continuous predictors entered ${state.curves ? "as natural cubic splines with 4 degrees of freedom" : "linearly"}, and categories as indicators.`,
    state.standardize === "no"
      ? "Predictors were not standardised."
      : "Predictors were standardised for the penalty, and coefficients are in their own units.",
    factors && `Adaptive weights of power ${state.adaptive} came from a first fit.`,
    relax != null &&
      `The selected columns were refitted ${relax ? `at ${relax} times the` : "with no"} penalty (relaxed by a factor of ${relax}${among(fit, "relax")}).`,
    own.length && !isLars(state) && `Some terms had settings of their own: ${joined(own, 20)}.`,
  );
}

/** @param {Dataset} dataset @param {PenalisedFit} fit @param {State} state @returns {Story} */
export function storyOf(dataset, fit, state) {
  const [name, names] = [NAMES.get(penaltyOf(state)[0]), chosen(dataset, state)];
  const sparse = isSparse(fit, state);
  return {
    model: `${name} for ${outcome(fit, state)} on ${counted(names.length, "predictor")}`,
    shows: findings(fit, state),
    careful: prose(
      `${shrinkage(fit)}${sparse ? ", and which of two correlated columns is kept can be luck" : ""}.`,
      !state.curves && STRAIGHT,
      isCensored(fit) && "Each ratio is taken to hold at all times, which the Additive page checks.",
    ),
    methods: prose(
      `We modelled ${outcome(fit, state)} by ${name} on ${joined(names, 30)}.`,
      likelihood(fit, state),
      refinements(fit, state),
      `The penalty λ = ${fit.chosen.lambda === null ? "∞" : number(fit.chosen.lambda)} was chosen ${chosenBy(fit.chosen.by, fit.cv)}${sparse ? `, and left ${counted(keptColumns(fit).length, "non-zero coefficient")}` : ""}.`,
      fit.cv && foldsText(state),
      fit.cv && isCensored(fit) && HELD_OUT_TIMES,
    ),
  };
}

/** @template Values @param {string | undefined} level @param {string} name @param {Values} values @returns {[string, Values]} */
const titled = (level, name, values) => [level === undefined ? name : `${level}: ${name}`, values];

/** @param {PenalisedFit} fit @returns {Sheets} */
export function sheetsOf(fit) {
  const path = () =>
    byColumns([
      ["lambda", fit.lambdas],
      ["df", fit.df],
      ["deviance", fit.deviance],
      ["aic", fit.aic],
      ["bic", fit.bic],
      ["held_out", fit.cv?.mean],
      ["held_out_se", fit.cv?.se],
      ["held_out_concordance", fit.cv?.concordance ?? undefined],
      ...cutsOf(fit, fit.cuts).map(([level, cut]) => titled(level, "(cut)", cut)),
      ...pathsOf(fit).flatMap(({ level, intercepts, coefficients }) => [
        titled(level, "(intercept)", isCensored(fit) ? undefined : intercepts),
        ...Object.entries(coefficients).map(([name, values]) => titled(level, name, values)),
      ]),
    ]);
  const shares = Object.entries(fit.stability?.shares ?? {});
  return {
    Coefficients() {
      if (isCensored(fit)) return hazardSheet(fit);
      return fit.levels ? classSheet(fit) : coefficientSheet(/** @type {Chosen} */ (fit.chosen));
    },
    Path: path,
    "Selection shares": fit.stability && (() => [["term", "share"], ...shares]),
  };
}
