// MARS or trees in plain sentences, and as tables to download.
import { byRecords } from "../export/csv.js";
import { foldsText } from "../folds.js";
import { familyOf } from "../lib/capabilities.js";
import { counted, joined, number, prose } from "../lib/format.js";
import { chosenBy, heldOutGain, likelihood, outcome } from "../story/words.js";
import { leafSheet } from "./model.js";
import { methodOf, rangeOf } from "./request.js";

/** Its short name, its name in a methods section, and its size. @param {number} size @param {State} state */
function wordsOf(size, state) {
  /** @param {string} key */
  const used = (key) => Number(state[key] || rangeOf(state, key)?.default);
  if (methodOf(state) === "mars") {
    const method = `multivariate adaptive regression splines, with at most ${counted(used("degree"), "predictor")} in a term`;
    return ["a MARS model", method, counted(size, "term")];
  }
  if (methodOf(state) === "cart") {
    const method = `a tree pruned by cost and complexity, with at least ${counted(used("min_leaf_rows"), "row")} in a leaf`;
    return ["a pruned tree", method, size === 1 ? "1 leaf" : `${size} leaves`];
  }
  const method = `gradient-boosted trees of depth ${used("max_depth")}, with a learning rate of ${used("learning_rate")}`;
  const { categorical, ordered } = familyOf(state);
  const each = categorical && !ordered ? " for each class" : "";
  return ["a sum of boosted trees", method, `${counted(size, "tree")}${each}`];
}

/** @param {AdaptiveFit} fit @param {State} state @returns {Story} */
export function storyOf(fit, state) {
  const { chosen, cv, importance, sizes } = fit;
  const [name, method, size] = wordsOf(chosen.size, state);
  const used = importance.filter(({ share }) => share);
  const leading = used.slice(0, 3).map(({ column, share }) => `${column} (${number(100 * Number(share), 2)}%)`);
  /** @param {number} wanted */
  const error = (wanted) => cv?.mean[sizes.findIndex((one) => one.size === wanted)];
  return {
    model: `${name} for ${outcome(fit, state)} on ${counted(importance.length, "predictor")}`,
    shows: used.length
      ? prose(
          `It has ${size} and uses ${counted(used.length, "predictor")}, led by ${joined(leading)}.`,
          heldOutGain(error(chosen.size), error(methodOf(state) === "cart" ? 1 : 0)),
        )
      : "It uses no predictor: the model is a constant.",
    careful:
      "Other rows could give other splits and shares, and the deviance explained is on the rows fitted, so it flatters.",
    methods: prose(
      `We modelled ${outcome(fit, state)} on ${joined(
        importance.map(({ column }) => column),
        30,
      )} by ${method}.`,
      fit.levels && fit.nodes ? "Each leaf holds the share of each class among its rows." : likelihood(fit, state),
      `Its size, ${size}, was chosen ${chosenBy(chosen.by, cv)}.`,
      cv && foldsText(state),
    ),
  };
}

/** @param {AdaptiveFit} fit @returns {Sheets} */
export function sheetsOf({ importance, partial_dependence, terms, intercept, nodes, levels }) {
  /** @type {OneOf<PartialDependence | ClassDependence>[]} */
  const curves = partial_dependence;
  const dependence = () => [
    ["column", "value", ...(levels ?? ["link"])],
    ...curves.flatMap(({ column, x, link, classes }) =>
      x.map((value, i) => [column, value, ...(levels?.map((level) => classes?.[level][i]) ?? [link?.[i]])]),
    ),
  ];
  return {
    Importance: () => byRecords(importance, ["column", "share"]),
    "Partial dependence": dependence,
    Terms: terms && (() => [...byRecords(terms, ["name", "coefficient", "share"]), ["(intercept)", intercept, null]]),
    Leaves: nodes && (() => leafSheet(nodes, levels)),
  };
}
