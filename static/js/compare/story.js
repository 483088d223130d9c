// A comparison in plain sentences, and as a table to download.
import { isCensored } from "../family/follow-up.js";
import { foldsText, HELD_OUT_TIMES } from "../folds.js";
import { familyOf } from "../lib/capabilities.js";
import { precise, withError } from "../lib/digits.js";
import { capitalised, counted, joined, named, number, prose } from "../lib/format.js";
import { outcome } from "../story/words.js";
import { confusionSheet } from "./classes.js";
import { baseline, byLikelihood, concordanceSpread, hasClasses, ranked } from "./results.js";

/** As the ranking has it. @param {HeldOut} score */
const scoreText = ({ mean, se }) => withError(mean, se).split(" ± ")[0];

/** @param {HeldOut} difference */
const isClose = ({ mean, se }) => mean !== null && mean <= 2 * (se ?? 0);

/** Of the best fit over no predictor. @param {Ranking} result @param {number} gain */
function margin(result, gain) {
  const { concordance } = ranked(result)[0].score;
  if (concordance?.mean != null)
    return `with a concordance of ${concordanceSpread(concordance)} on unseen rows, where chance has 0.5`;
  return byLikelihood(result) || concordance
    ? `making an unseen row typically ${precise(Math.exp(gain / 2), gain / 2, 3)} times as likely as under ${baseline(result)}`
    : `with ${number(100 * gain, 3)}% less error on unseen rows than ${baseline(result)}`;
}

/** @param {Ranking} result @param {string | undefined} y */
function verdict(result, y) {
  const [best, ...rest] = ranked(result);
  const [saved, alone] = [result.null.difference.mean ?? Number.NaN, baseline(result)];
  // A log-likelihood has no natural zero, so its gain is no share of anything.
  const gain = byLikelihood(result) || isCensored(result) ? saved : saved / (result.null.mean ?? Number.NaN);
  if (!(gain > 0.001)) return `None of these models predicts ${y} on unseen rows better than ${alone}.`;
  const ranking = isCensored(result) ? " The ranking is by partial likelihood." : "";
  const lead = `${best.name} predicts ${y} best, ${margin(result, gain)}.${ranking}`;
  if (isClose(result.null.difference))
    return `${lead} ${ranking ? "Its gain" : "That gain"} is within two standard errors of none, so it may be luck.`;
  const close = rest.filter(({ score }) => isClose(score.difference));
  if (!close.length) return rest.length ? `${lead} It leads every other by more than two standard errors.` : lead;
  return `${lead} ${named(close, 20)} ${close.length > 1 ? "are" : "is"} within two standard errors of it, so that lead may be luck.`;
}

/** By the best fit of each. @param {Ranking} result */
function betterFamily(result) {
  const [best, ...rest] = ranked(result);
  const rival = rest.find((fit) => familyOf(fit) !== familyOf(best));
  if (!rival) return "";
  const [one, other] = [best, rival].map((fit) => familyOf(fit).distribution);
  return isClose(rival.score.difference)
    ? `These rows do not tell the ${one} family from the ${other}.`
    : `The ${one} family suits it better than the ${other}.`;
}

/** @param {Ranking} result @returns {KeyNumbers} */
export function keyNumbers(result) {
  const [{ name, score }] = ranked(result);
  if (score.concordance)
    return [
      ["Best", name],
      ["Its held-out concordance", concordanceSpread(score.concordance)],
      ["Rows used", number(result.rows.used)],
    ];
  return [
    ["Best", name],
    [byLikelihood(result) ? "Its held-out −2 log-likelihood" : "Its held-out error", scoreText(score.held_out)],
    [capitalised(baseline(result)), scoreText(result.null)],
    ["Rows used", number(result.rows.used)],
  ];
}

/** @param {Ranking} result */
function measureOf(result) {
  if (isCensored(result)) return "partial likelihood";
  const { least_squares, distribution } = familyOf(ranked(result)[0]);
  return byLikelihood(result) ? "log-likelihood" : least_squares ? "squared error" : `${distribution} deviance`;
}

/** @param {Ranking} result @param {State} state @param {string[]} predictors @param {{name: string}[]} untried @returns {Story} */
export const storyOf = (result, state, predictors, untried) => ({
  model: `a comparison of ${counted(result.fits.length, "model")} for ${outcome(result, state)}`,
  shows: prose(verdict(result, isCensored(result) ? outcome(result, state) : state.y), betterFamily(result)),
  careful: prose(
    untried.length && `Not tried: ${named(untried, 10)}.`,
    "The winner’s error is a little optimistic, since it was picked for being lowest.",
    !(state.cv || result.noise.subject || result.noise.correlation) &&
      "If rows belong together, name their subject under Noise.",
  ),
  methods: prose(
    `We compared ${counted(result.fits.length, "model")} (${named(result.fits, 20)}) for ${outcome(result, state)} on ${joined(predictors, 30)},`,
    `by held-out ${measureOf(result)} in ${result.folds}-fold cross-validation.`,
    "All shared the same rows and folds, and all tuning was repeated inside each fold.",
    byLikelihood(result) && "Each family’s scale and parameters were those of the fit without the fold.",
    hasClasses(result) && "AUC was taken within folds, and the Brier score and calibration over all folds together.",
    isCensored(result) && HELD_OUT_TIMES,
    foldsText(state),
    "Differences from the best model were paired by fold.",
  ),
});

/** @param {Ranking} result @returns {Sheets} */
export function sheetsOf(result) {
  const rows = ranked(result).map(({ name, score: { rank, held_out, difference, df, classes, concordance } }) => [
    rank,
    name,
    held_out.mean,
    held_out.se,
    difference.mean,
    difference.se,
    df,
    ...(classes ? [classes.auc, classes.brier, classes.accuracy] : []),
    ...(concordance ? [concordance.mean, concordance.se] : []),
  ]);
  const more = hasClasses(result) ? ["auc", "brier", "accuracy"] : [];
  if (isCensored(result)) more.push("concordance", "concordance_se");
  return {
    Ranking: () => [
      ["rank", "model", "held_out", "held_out_se", "behind_best", "behind_best_se", "df", ...more],
      ...rows,
    ],
    Confusion: hasClasses(result) && (() => confusionSheet(result)),
  };
}
