// The chosen model's table.
import { parameterNumbers } from "../family/choice.js";
import { isCensored } from "../family/follow-up.js";
import { familyOf } from "../lib/capabilities.js";
import { el, footnote } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { RULES } from "../rules.js";
import { coefficientScale } from "../story/words.js";
import { coefficientTable, heading, scatterOf } from "../ui/coefficients.js";
import { classScale, classTable, linksOf } from "./classes.js";
import { HAZARD_SCALE, hazardNumbers, hazardTable, ratio } from "./hazards.js";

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
function bar(size, largest, shown = number(size, 3)) {
  const fill = el("i");
  fill.style.width = `${(100 * Math.abs(size)) / largest}%`;
  return el("span", {}, shown, el("span", { className: size < 0 ? "bar negative" : "bar" }, fill));
}

/** @param {string[]} names @param {string} what */
function folded(names, what) {
  const more = names.length > LISTED ? `, and ${number(names.length - LISTED)} more` : "";
  return el(
    "details",
    {},
    el("summary", {}, `${counted(names.length, what)} at zero`),
    footnote(names.slice(0, LISTED).join(", ") + more),
  );
}

/** @param {PenalisedFit} fit @returns {KeyNumbers} */
export function modelNumbers(fit) {
  const [{ chosen, rows }, values] = [fit, linksOf(fit).flatMap(({ coefficients }) => Object.values(coefficients))];
  return [
    ["λ", chosen.lambda === null ? "∞" : number(chosen.lambda)],
    ...(chosen.q == null ? [] : [/** @type {[string, string]} */ (["q", number(chosen.q)])]),
    ["df", number(chosen.df)],
    ["Not zero", `${number(values.filter(Boolean).length)} of ${number(values.length)}`],
    ...parameterNumbers(fit),
    ...(isCensored(fit)
      ? hazardNumbers(fit)
      : [/** @type {[string, string]} */ (["Deviance", number(chosen.deviance)])]),
    ["Rows used", number(rows.used)],
  ];
}

/** The same model by its bound, its residuals and its prior. @param {PenalisedFit["chosen"]} chosen */
function forms({ bound, rss, prior, relax, q }) {
  const residuals = rss == null ? "" : `, and its residual sum of squares ${number(rss)}`;
  const belief = prior?.rate
    ? ` It is the posterior mode under ${PRIORS.get(prior.distribution)} prior, in proportion to exp(−${number(prior.rate, 3)} × penalty).`
    : "";
  const refit = relax == null ? "" : ` The selected columns are refitted at ${number(relax)} × λ.`;
  const local = q != null && q < 1 ? " Below q = 1 the optimum is a local one, and a better may exist." : "";
  return `Its penalty is ${number(bound)}${residuals}.${belief}${refit}${local}`;
}

/** The coefficients in the model, the largest for a standard deviation first. @param {PenalisedFit} fit */
export const keptColumns = (fit) =>
  linksOf(fit)
    .flatMap(({ level, coefficients }) =>
      Object.entries(coefficients).flatMap(([name, value]) =>
        value === 0 ? [] : { name, level, size: (value ?? 0) * (fit.scales[name] ?? 0) },
      ),
    )
    .sort((a, b) => Math.abs(b.size) - Math.abs(a.size));

/** @param {PenalisedFit} fit @param {string[]} names @param {PenalisedFit} [pinned] */
function coefficients(fit, names, pinned) {
  // A pinned model of another kind has nothing to set beside these.
  const alike =
    pinned && Boolean(pinned.levels) === Boolean(fit.levels) && isCensored(pinned) === isCensored(fit)
      ? pinned
      : undefined;
  if (fit.levels) {
    const others = alike && familyOf(alike) === familyOf(fit) ? keptColumns(alike).slice(0, LISTED) : [];
    return classTable([...new Set([...names, ...others.map(({ name }) => name)])], fit, alike);
  }
  const sizes = new Map(keptColumns(fit).map(({ name, size }) => [name, size]));
  const cell = (/** @type {string} */ name, size = sizes.get(name) ?? 0) =>
    bar(size, Math.abs(sizes.get(names[0]) ?? 0), isCensored(fit) ? ratio(size) : undefined);
  if (isCensored(fit)) {
    const others = alike ? keptColumns(alike).slice(0, LISTED) : [];
    return hazardTable([...new Set([...names, ...others.map(({ name }) => name)])], fit, cell, alike);
  }
  const [own, other] = /** @type {Chosen[]} */ ([fit.chosen, alike?.chosen]);
  return coefficientTable(names, own, other, scatterOf(fit), { heading: PER_SD, cell });
}

/** @param {PenalisedFit} fit @param {string | undefined} y @param {PenalisedFit} [pinned] */
export function modelParts(fit, y, pinned) {
  const kept = new Set(keptColumns(fit).map(({ name }) => name));
  const zeros = Object.keys(fit.scales).filter((name) => !kept.has(name));
  const cut = kept.size > LISTED ? ` The ${LISTED} largest of ${number(kept.size)} are listed.` : "";
  const scale = isCensored(fit) ? HAZARD_SCALE : (fit.levels ? classScale : coefficientScale)(fit, y);
  return [
    heading("The chosen model", `${RULES[fit.chosen.by]}.${scale}${cut}`),
    coefficients(fit, [...kept].slice(0, LISTED), pinned),
    zeros.length ? folded(zeros, fit.classes ? "column" : "coefficient") : "",
    el("p", { className: "note", id: "forms" }, forms(fit.chosen)),
  ];
}
