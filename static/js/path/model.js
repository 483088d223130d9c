// The chosen model's table.
import { el, footnote } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { RULES } from "../rules.js";
import { coefficientScale } from "../story/words.js";
import { coefficientTable, heading } from "../ui/coefficients.js";

const LISTED = 300;
const PRIORS = new Map([
  ["laplace", "a Laplace"],
  ["normal", "a normal"],
  ["laplace-normal", "a Laplace × normal"],
  ["exponential-power", "an exponential-power"],
  ["group-laplace", "a groupwise Laplace"],
]);
const PER_SD = { title: "Per SD", hint: "The coefficient times its column’s standard deviation", numeric: true };

/** @param {number} size @param {number} largest */
function bar(size, largest) {
  const fill = el("i");
  fill.style.width = `${(100 * Math.abs(size)) / largest}%`;
  return el("span", {}, number(size, 3), el("span", { className: size < 0 ? "bar negative" : "bar" }, fill));
}

/** @param {string[]} names */
function folded(names) {
  const more = names.length > LISTED ? `, and ${number(names.length - LISTED)} more` : "";
  return el(
    "details",
    {},
    el("summary", {}, `${counted(names.length, "coefficient")} at zero`),
    footnote(names.slice(0, LISTED).join(", ") + more),
  );
}

/** @param {PenalisedFit} fit @returns {KeyNumbers} */
export function modelNumbers({ chosen, rows }) {
  const values = Object.values(chosen.coefficients);
  return [
    ["λ", chosen.lambda === null ? "∞" : number(chosen.lambda)],
    ...(chosen.q == null ? [] : [/** @type {[string, string]} */ (["q", number(chosen.q)])]),
    ["df", number(chosen.df)],
    ["Not zero", `${number(values.filter(Boolean).length)} of ${number(values.length)}`],
    ["Deviance", number(chosen.deviance)],
    ["Rows used", number(rows.used)],
  ];
}

/** The same model by its bound, its residuals and its prior. @param {Chosen} chosen */
function forms({ bound, rss, prior, relax, q }) {
  const residuals = rss == null ? "" : `, and its residual sum of squares ${number(rss)}`;
  const belief = prior?.rate
    ? ` It is the posterior mode under ${PRIORS.get(prior.distribution)} prior, in proportion to exp(−${number(prior.rate, 3)} × penalty).`
    : "";
  const refit = relax == null ? "" : ` The selected columns are refitted at ${number(relax)} × λ.`;
  const local = q != null && q < 1 ? " Below q = 1 the optimum is a local one, and a better may exist." : "";
  return `Its penalty is ${number(bound)}${residuals}.${belief}${refit}${local}`;
}

/** The columns in the model, the largest for a standard deviation first. @param {PenalisedFit} fit */
export const keptColumns = ({ chosen, scales }) =>
  Object.entries(chosen.coefficients)
    .flatMap(([name, value]) => (value === 0 ? [] : { name, size: (value ?? 0) * (scales[name] ?? 0) }))
    .sort((a, b) => Math.abs(b.size) - Math.abs(a.size));

/** @param {PenalisedFit} fit @param {string | undefined} y @param {PenalisedFit} [pinned] */
export function modelParts(fit, y, pinned) {
  const [{ chosen }, kept] = [fit, keptColumns(fit)];
  const sizes = new Map(kept.slice(0, LISTED).map(({ name, size }) => [name, size]));
  const zeros = Object.keys(chosen.coefficients).filter((name) => chosen.coefficients[name] === 0);
  const cut = kept.length > LISTED ? ` The ${LISTED} largest are listed.` : "";
  const cell = (/** @type {string} */ name) => bar(sizes.get(name) ?? 0, Math.abs(kept[0].size));
  return [
    heading("The chosen model", `${RULES[chosen.by]}.${coefficientScale(fit, y)}${cut}`),
    coefficientTable([...sizes.keys()], chosen, pinned?.chosen, { heading: PER_SD, cell }),
    zeros.length ? folded(zeros) : "",
    el("p", { className: "note", id: "forms" }, forms(chosen)),
  ];
}
