// A subset search in plain sentences, and as tables to download.
import { byRecords } from "../export/csv.js";
import { foldsText } from "../folds.js";
import { counted, joined, prose } from "../lib/format.js";
import { chosenBy, heldOutGain, likelihood, outcome, STRAIGHT } from "../story/words.js";
import { coefficientSheet } from "../ui/coefficients.js";

const NAMES = new Map([
  ["exhaustive", "a best-subset search"],
  ["forward", "a forward selection"],
  ["backward", "a backward elimination"],
  ["swap", "a forward selection with swaps"],
]);

/** @param {SubsetFit} fit @param {State} state @returns {Story} */
export function storyOf(fit, state) {
  const { chosen, cv, term_names, proved } = fit;
  const name = NAMES.get(fit.search);
  return {
    model: `${name} for ${outcome(fit, state)} among ${counted(term_names.length, "predictor")}`,
    shows: prose(
      chosen.size
        ? `It keeps ${counted(chosen.size, "predictor")}: ${joined(chosen.term_names, 10)}.`
        : "It keeps none: the model is the intercept alone.",
      chosen.size && heldOutGain(cv?.mean[chosen.size], cv?.mean[0]),
    ),
    careful: prose(
      "Terms picked for fitting these rows look stronger than they are.",
      !proved && "A better subset of this size may exist.",
      STRAIGHT,
    ),
    methods: prose(
      `We modelled ${outcome(fit, state)} by ${name} among ${joined(term_names, 30)}.`,
      likelihood(fit, state),
      proved ? "The subset of each size was proved the best." : "The subsets found were not proved the best.",
      `A model of ${counted(chosen.size, "term")} was chosen ${chosenBy(chosen.by, cv)}, and fitted without a penalty.`,
      cv && prose("The search was repeated inside each fold.", foldsText(state)),
    ),
  };
}

/** @param {SubsetFit} fit @returns {Sheets} */
export function sheetsOf({ chosen, sizes, steps, cv }) {
  const subsets = sizes.map((one, i) => ({ ...one, held_out: cv?.mean[i], terms: one.term_names.join(" + ") }));
  return {
    Coefficients: () => coefficientSheet(chosen),
    Subsets: () => byRecords(subsets, ["size", "df", "deviance", "aic", "bic", "cp", "held_out", "terms"]),
    Steps: steps?.length ? () => byRecords(steps, ["action", "term", "size", "df", "z", "f", "p_value"]) : null,
  };
}
