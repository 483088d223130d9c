// A comparison as a table.

import { el, footnote } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { plainly } from "../lib/wording.js";
import { table } from "../ui/table.js";

// No band is drawn here.
const OF_BANDS = ["uneven-spread", "overdispersion", "autocorrelation"];
const HEADINGS = [
  { title: "Rank", numeric: true },
  "Model",
  { title: "Held-out error", note: "± SE", numeric: true },
  { title: "Behind the best", note: "± SE, paired by fold", numeric: true },
  { title: "df", numeric: true },
];

/** @param {Ranking} result */
export const ranked = ({ fits }) =>
  fits.flatMap(({ name, score }) => (score ? [{ name, score }] : [])).sort((a, b) => a.score.rank - b.score.rank);

/** @param {Ranking} result @param {(name: string) => string} addressOf Of a model's own page. */
export function rankingParts(result, addressOf) {
  /** @param {HeldOut} value */
  const spread = ({ mean, se }) => `${number(mean)} ± ${number(se, 2)}`;
  const rows = ranked(result).map(({ name, score }) => [
    String(score.rank),
    el("a", { href: addressOf(name) }, name),
    spread(score.held_out),
    score.rank === 1 ? null : spread(score.difference),
    score.df === null ? null : number(score.df, 3),
  ]);
  const remarks = result.fits.flatMap(({ name, score, error }) =>
    (error
      ? [`Not ranked. ${plainly(error.detail)}`]
      : (score?.warnings ?? []).filter(({ code }) => !OF_BANDS.includes(code)).map(({ message }) => message)
    ).map((text) => footnote(el("strong", {}, `${name}: `), text)),
  );
  return [
    el("h2", {}, "The ranking"),
    table("Ranking", HEADINGS, [...rows, ["", el("em", {}, "The mean alone"), spread(result.null), "", "1"]]),
    ...remarks,
  ];
}
