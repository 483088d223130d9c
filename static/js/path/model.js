// The chosen model's table.
/** @import { PathFit } from "../types.js" */
import { el } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { stats, table } from "../ui/table.js";
import { RULES } from "./request.js";

const LISTED = 300;
const PRIORS = new Map([
  ["laplace", "a Laplace"],
  ["normal", "a normal"],
  ["laplace-normal", "a Laplace × normal"],
  ["exponential-power", "an exponential-power"],
  ["group-laplace", "a groupwise Laplace"],
]);
const HEADINGS = [
  { title: "Term" },
  { title: "Coefficient", numeric: true },
  { title: "Per SD", hint: "The coefficient times its column’s standard deviation", numeric: true },
];

/** @param {number} size @param {number} largest */
function bar(size, largest) {
  const fill = el("i");
  fill.style.width = `${(100 * Math.abs(size)) / largest}%`;
  return el("span", {}, number(size, 3), el("span", { className: size < 0 ? "bar negative" : "bar" }, fill));
}

/** A long name may wrap after its separators. @param {string} name */
const term = (name) => el("span", {}, ...name.split(/(?<=[_.=:])/).flatMap((part) => [part, el("wbr")]));

/** @param {string[]} names */
function folded(names) {
  const more = names.length > LISTED ? `, and ${number(names.length - LISTED)} more` : "";
  return el(
    "details",
    {},
    el("summary", {}, `${counted(names.length, "coefficient")} at zero`),
    el("p", { className: "note" }, names.slice(0, LISTED).join(", ") + more),
  );
}

/** @param {PathFit} fit */
export function modelNumbers({ chosen, rows }) {
  const values = Object.values(chosen.coefficients);
  return stats([
    ["λ", chosen.lambda === null ? "∞" : number(chosen.lambda)],
    ...(chosen.q === undefined ? [] : [/** @type {[string, string]} */ (["q", number(chosen.q)])]),
    ["df", number(chosen.df)],
    ["Not zero", `${number(values.filter(Boolean).length)} of ${number(values.length)}`],
    ["Deviance", number(chosen.deviance)],
    ["Rows used", number(rows.used)],
  ]);
}

/** The same model by its bound, its residuals and its prior. @param {PathFit["chosen"]} chosen */
function forms({ bound, rss, prior, relax, q }) {
  const residuals = rss === undefined ? "" : `, and its residual sum of squares ${number(rss)}`;
  const belief = prior?.rate
    ? ` It is the posterior mode under ${PRIORS.get(prior.distribution)} prior, in proportion to exp(−${number(prior.rate, 3)} × penalty).`
    : "";
  const refit = relax === undefined ? "" : ` The selected columns are refitted at ${number(relax)} × λ.`;
  const local = q !== undefined && q < 1 ? " Below q = 1 the optimum is a local one, and a better may exist." : "";
  return `Its penalty is ${number(bound)}${residuals}.${belief}${refit}${local}`;
}

/** @param {PathFit} fit @param {string | undefined} y */
export function modelParts({ chosen, scales, family, event }, y) {
  const terms = Object.entries(chosen.coefficients).map(([name, value]) => ({
    name,
    value,
    size: (value ?? 0) * (scales[name] ?? 0),
  }));
  const kept = terms.filter(({ value }) => value !== 0).sort((a, b) => Math.abs(b.size) - Math.abs(a.size));
  const zeros = terms.filter(({ value }) => value === 0).map(({ name }) => name);
  const rows = kept
    .slice(0, LISTED)
    .map(({ name, value, size }) => [term(name), number(value), bar(size, Math.abs(kept[0].size))]);
  const scale =
    {
      binomial: ` Coefficients are log odds${event === undefined ? "" : ` that ${y} is ${event}`}.`,
      poisson: " Coefficients are on the log scale.",
    }[family] ?? "";
  const cut = kept.length > LISTED ? ` The ${LISTED} largest are listed.` : "";
  return [
    el(
      "div",
      {},
      el("h2", {}, "The chosen model"),
      el("p", { className: "note" }, `${RULES.get(chosen.by)?.name}.${scale}${cut}`),
    ),
    table("Coefficients", HEADINGS, [...rows, [el("em", {}, "Intercept"), number(chosen.intercept), ""]]),
    zeros.length ? folded(zeros) : "",
    el("p", { className: "note", id: "forms" }, forms(chosen)),
  ];
}
