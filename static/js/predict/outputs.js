// What a prediction consists of, as named columns and as words.

import { ordinal } from "../answers/centile-list.js";
import { el } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { cellText } from "../lib/times.js";

/**
 * @typedef {Map<string, Cell | undefined>} Outputs One row's, by the names of their columns.
 * @typedef {{predictions?: Predictions | ClassPredictions | null, levels?: string[] | null, label?: string}} Predicting
 */

const [CHANCE, CENTILE, OWN, RISK] = ["chance_", "centile_", "observed_centile", "risk_"];

/** An object would put classes that are numbers out of their order. @param {ClassPredictions} predictions @param {string[]} levels */
const classColumns = ({ label, classes }, levels) => [
  ["prediction", label],
  ...levels
    .filter((level) => Object.hasOwn(classes, level))
    .flatMap((level) => [
      [CHANCE + level, classes[level].mean],
      [`lower_${level}`, classes[level].lower],
      [`upper_${level}`, classes[level].upper],
    ]),
];

/** @param {Predictions} predictions */
const numberColumns = ({ mean, lower, upper, prediction, centile, centiles, risks }) => [
  ...(risks ?? []).flatMap((one) => [
    [RISK + one.horizon, one.estimate],
    [`${RISK}${one.horizon}_lower`, one.lower],
    [`${RISK}${one.horizon}_upper`, one.upper],
  ]),
  ["prediction", mean],
  [OWN, centile],
  ["mean_lower", lower],
  ["mean_upper", upper],
  ["observation_lower", prediction?.lower],
  ["observation_upper", prediction?.upper],
  ...(centiles ?? []).map((one) => [CENTILE + one.centile, one.values]),
];

/** @param {Predicting} fit */
export function columnsOf({ predictions: own, levels }) {
  const all = !own ? [] : "classes" in own ? classColumns(own, levels ?? Object.keys(own.classes)) : numberColumns(own);
  return new Map(/** @type {[string, Cell[]][]} */ (all.filter(([, cells]) => cells)));
}

/** @param {Outputs} outputs @param {string} prefix */
const endingsOf = (outputs, prefix) =>
  [...outputs.keys()].filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));

/** @param {Outputs} outputs */
export const kindsIn = (outputs) => ({
  classes: endingsOf(outputs, CHANCE),
  centiles: endingsOf(outputs, CENTILE),
  horizons: endingsOf(outputs, RISK).filter((ending) => !ending.includes("_")),
  banded: outputs.has("mean_lower") || endingsOf(outputs, "lower_").length > 0,
  observed: outputs.has(OWN),
});

/** Neither end of the scale is ever quite reached. @param {number} value */
const percentage = (value) => (value < 0.05 ? "< 0.1" : value >= 99.95 ? "> 99.9" : value.toFixed(1));

/** @param {string} name @param {Cell | undefined} cell @param {typeof number} amount */
export function outputText(name, cell, amount) {
  if (typeof cell !== "number") return cell ?? null;
  return name === OWN
    ? percentage(cell)
    : /^(chance|lower|upper|risk)_/.test(name)
      ? `${percentage(100 * cell)}%`
      : amount(cell);
}

/** For a time to an event. @param {Outputs} outputs @param {Parameters<typeof cellText>[0]} time */
export function riskWordsOf(outputs, time) {
  /** @param {string} name @param {string} ends */
  function within(name, ends) {
    const [own, lower, upper] = [name, `${ends}_lower`, `${ends}_upper`].map((one) =>
      outputText(one, outputs.get(one), number),
    );
    return [own ?? "–", own && lower && upper ? ` (${lower} to ${upper})` : ""];
  }
  const risks = kindsIn(outputs).horizons.map((horizon) => {
    const [risk, interval] = within(RISK + horizon, RISK + horizon);
    return el("span", {}, el("strong", {}, risk), ` by ${cellText(time, Number(horizon))}`, el("small", {}, interval));
  });
  const [hazard, interval] = within("prediction", "mean");
  if (risks.length) return [...risks, el("small", {}, `Relative hazard: ${hazard}${interval}`)];
  return [el("strong", {}, hazard), el("small", {}, `Relative hazard${interval}`)];
}

/** @param {Outputs} outputs */
export function wordsOf(outputs, amount = number) {
  const { classes, centiles } = kindsIn(outputs);
  /** @param {string} name */
  const text = (name) => outputText(name, outputs.get(name), amount);
  /** @param {string} lower @param {string} upper */
  const span = (lower, upper) => text(lower) && `${text(lower)} to ${text(upper) ?? "–"}`;
  /** @param {string} level */
  function chance(level) {
    const [own, interval] = [text(CHANCE + level), span(`lower_${level}`, `upper_${level}`)];
    return own && (interval ? `${own} (${interval})` : own);
  }
  const lines = centiles.flatMap((one) =>
    text(CENTILE + one) ? `${ordinal(Number(one))}\u00a0=\u00a0${text(CENTILE + one)}` : [],
  );
  const details = [
    ["Centile of this observation", text(OWN)],
    ["Mean", span("mean_lower", "mean_upper")],
    ["New observation", span("observation_lower", "observation_upper")],
    ["Centiles", lines.join("; ")],
    ...classes.map((level) => [level, chance(level)]),
  ];
  const small = details.flatMap(([name, words]) => (words ? el("small", {}, `${name}: ${words}`) : []));
  return [el("strong", {}, text("prediction") ?? "–"), ...small];
}
