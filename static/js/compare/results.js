// A comparison in words and as a table.
/** @import { Ranking, Score } from "../types.js" */
import { el } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { table } from "../ui/table.js";

const HEADINGS = [
  { title: "Rank", numeric: true },
  { title: "Model" },
  { title: "Held-out error", note: "± SE", numeric: true },
  { title: "Behind the best", note: "± SE, paired by fold", numeric: true },
  { title: "df", numeric: true },
];

/** @param {Ranking} result */
const ranked = ({ fits }) =>
  fits.flatMap(({ name, score }) => (score ? [{ name, score }] : [])).sort((a, b) => a.score.rank - b.score.rank);

/** @param {Score} score */
const isClose = ({ difference: { mean, se } }) => mean !== null && mean <= 2 * (se ?? 0);

/** @param {Ranking} result @param {string | undefined} y */
export function verdict(result, y) {
  const [best, ...rest] = ranked(result);
  const gain = 1 - (best.score.held_out.mean ?? Number.NaN) / (result.null.mean ?? Number.NaN);
  if (!(gain > 0)) return `None of these models predicts ${y} on unseen rows better than its mean does.`;
  const lead = `${best.name} predicts ${y} best, with ${number(100 * gain, 3)}% less error on unseen rows than the mean alone.`;
  const close = rest.filter(({ score }) => isClose(score)).map(({ name }) => name);
  if (!close.length) return rest.length ? `${lead} It leads every other by more than two standard errors.` : lead;
  const names = new Intl.ListFormat("en-GB").format(close);
  return `${lead} ${names} ${close.length > 1 ? "are" : "is"} within two standard errors of it, so that lead may be luck.`;
}

/** @param {Ranking} result @param {(name: string) => string} addressOf Of a model's own page. */
export function rankingParts(result, addressOf) {
  /** @param {import("../types.js").HeldOut} value */
  const spread = ({ mean, se }) => `${number(mean)} ± ${number(se, 2)}`;
  const rows = ranked(result).map(({ name, score }) => [
    String(score.rank),
    el("a", { href: addressOf(name) }, name),
    spread(score.held_out),
    score.rank === 1 ? null : spread(score.difference),
    score.df === null ? null : number(score.df, 3),
  ]);
  const remarks = result.fits.flatMap(({ name, score, error }) =>
    (error ? [`Not ranked. ${error.detail}`] : (score?.warnings ?? []).map(({ message }) => message)).map((text) =>
      el("p", { className: "note" }, el("strong", {}, `${name}: `), text),
    ),
  );
  return [
    el("h2", {}, "The ranking"),
    table("Ranking", HEADINGS, [...rows, ["", el("em", {}, "The mean alone"), spread(result.null), "", "1"]]),
    ...remarks,
  ];
}
