// A comparison as a table.

import { isCensored } from "../family/follow-up.js";
import { familyOf } from "../lib/capabilities.js";
import { withError } from "../lib/digits.js";
import { el, footnote } from "../lib/dom.js";
import { capitalised, named, number } from "../lib/format.js";
import { plainly } from "../lib/wording.js";
import { concordanceText } from "../path/hazards.js";
import { numeric, table } from "../ui/table.js";
import { fixed } from "./classes.js";

// No band is drawn here.
const OF_BANDS = ["uneven-spread", "overdispersion", "autocorrelation"];

/** @param {Ranking} result */
export const byLikelihood = ({ measure }) => measure === "log-likelihood";

/** What the model with no predictor is called. @param {Ranking} result */
export function baseline(result) {
  if (isCensored(result)) return "the baseline alone";
  return familyOf(result).categorical ? "the shares alone" : "the mean alone";
}

/** @param {Concordance | null | undefined} own */
export const concordanceSpread = (own) =>
  `${concordanceText(own?.mean)}${own?.se == null ? "" : ` ± ${concordanceText(own.se)}`}`;

/** @param {Ranking} result */
export const ranked = ({ fits }) =>
  fits.flatMap(({ score, ...fit }) => (score ? [{ ...fit, score }] : [])).sort((a, b) => a.score.rank - b.score.rank);

/** @param {Ranking} result */
export const hasClasses = ({ fits }) => fits.some(({ score }) => score?.classes);

/** @param {Ranking} result */
const headings = (result) => [
  { title: "Rank", numeric: true },
  "Model",
  byLikelihood(result)
    ? { title: "−2 log-likelihood", note: "held out, ± SE", numeric: true }
    : { title: isCensored(result) ? "Held-out deviance" : "Held-out error", note: "± SE", numeric: true },
  { title: "Behind the best", note: "± SE, paired by fold", numeric: true },
  ...(isCensored(result) ? [{ title: "Concordance", note: "held out, ± SE", numeric: true }] : []),
  ...numeric("df", ...(hasClasses(result) ? ["AUC", "Brier"] : [])),
];

/** What several fits have in common is said once. @param {Ranking} result */
function remarks({ fits }) {
  const said = fits.flatMap(({ name, score, error }) =>
    (error
      ? [`Not ranked. ${plainly(error.detail)}`]
      : (score?.warnings ?? []).filter(({ code }) => !OF_BANDS.includes(code)).map(({ message }) => message)
    ).map((text) => ({ name, text })),
  );
  return [...new Set(said.map(({ text }) => text))].map((text) =>
    footnote(
      el(
        "strong",
        {},
        `${named(
          said.filter((one) => one.text === text),
          20,
        )}: `,
      ),
      text,
    ),
  );
}

/** A name ends with its family, which must not be cut off. @param {HTMLElement} node */
function wrapping(node) {
  node.style.whiteSpace = "normal";
  return node;
}

/** @param {Ranking} result @param {(name: string) => string} addressOf Of a model's own page. */
export function rankingParts(result, addressOf) {
  /** @param {HeldOut} value */
  const spread = ({ mean, se }) => withError(mean, se);
  /** @param {Value | undefined} auc @param {Value | undefined} brier */
  const ofClasses = (auc, brier) => (hasClasses(result) ? [fixed(auc), fixed(brier)] : []);
  const rows = ranked(result).map(({ name, score }) => [
    String(score.rank),
    wrapping(el("a", { href: addressOf(name) }, name)),
    spread(score.held_out),
    score.rank === 1 ? null : spread(score.difference),
    ...(isCensored(result) ? [concordanceSpread(score.concordance)] : []),
    score.df === null ? null : number(score.df, 3),
    ...ofClasses(score.classes?.auc, score.classes?.brier),
  ]);
  const [{ score: best }] = ranked(result);
  const rest = isCensored(result) ? ["", "0"] : [String((best.classes?.levels.length ?? 2) - 1)];
  const plain = ["", el("em", {}, capitalised(baseline(result))), spread(result.null), "", ...rest];
  return [
    el("h2", {}, "The ranking"),
    table("Ranking", headings(result), [...rows, [...plain, ...ofClasses(undefined, result.null.brier)]]),
    ...remarks(result),
  ];
}
