// Many groups' fits in a few sentences and numbers.
import { isSmoothing } from "../curve/request.js";
import { form, kindOf, ruleOf } from "../curve/story.js";
import { familyOf } from "../lib/capabilities.js";
import { columnOf, outcomes } from "../lib/columns.js";
import { counted, number, prose } from "../lib/format.js";
import { firth, likelihood, outcome } from "../story/words.js";
import { groupsFreedom, medianOf, shortOf } from "./freedom.js";

/** @param {Grouped} result */
function tally({ groups }) {
  const fits = groups.flatMap(({ summary }) => summary ?? []);
  const dfs = fits.flatMap(({ df }) => df ?? []).sort((a, b) => a - b);
  return {
    fitted: fits.length,
    failed: groups.length - fits.length,
    warned: fits.filter(({ warnings }) => warnings.length).length,
    df: medianOf(dfs),
  };
}

/** @param {Grouped} result @returns {KeyNumbers} */
export function keyNumbers(result) {
  const { fitted, failed, warned, df } = tally(result);
  return [
    ["Fitted", number(fitted)],
    ["Failed", number(failed)],
    ["With warnings", number(warned)],
    ["Median df", number(df, 3)],
    ["Rows used", number(result.rows.used)],
  ];
}

/** @param {Dataset} dataset @param {Grouped} result @param {State} state @returns {Story} */
export function storyOf(dataset, result, state) {
  const { x, y, by, family, df } = state;
  const { fitted, failed, warned } = tally(result);
  const event =
    familyOf(state).binary && !state.trials ? state.event || outcomes(columnOf(dataset, y)).at(-1) : undefined;
  const fit = { family, event };
  const fits = result.groups.flatMap(({ level, summary }) => (summary ? { ...summary, label: String(level) } : []));
  return {
    model: `${kindOf(state)} of ${outcome(fit, state)} against ${x}, for each ${by}`,
    shows: `Of ${counted(result.groups.length, "group")}, ${number(fitted)} ${fitted === 1 ? "was" : "were"} fitted and ${number(failed)} failed; ${number(warned)} ${warned === 1 ? "has" : "have"} warnings.`,
    careful: prose(
      "Each group is fitted on its own, and borrows nothing from the others.",
      failed + warned && "The table’s Warnings column says which need a look.",
    ),
    methods: prose(
      `We modelled ${outcome(fit, state)} as a function of ${x} with ${kindOf(state)}, separately for each of ${counted(result.groups.length, "level")} of ${by}.`,
      form(dataset, state),
      isSmoothing(state) &&
        (df
          ? `The effective degrees of freedom of each were set to ${df}.`
          : `The smoothness of each was chosen by ${ruleOf(state)}.`),
      isSmoothing(state) && df ? shortOf(fits, df) : groupsFreedom(fits),
      likelihood(fit, state),
      firth(fits, state),
      failed && `${counted(failed, "group")} could not be fitted.`,
    ),
  };
}
