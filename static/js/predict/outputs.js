// What a prediction consists of, as named columns and as words.
/** @import { Scale } from "../lib/digits.js" */

import { ordinal } from "../answers/centile-list.js";
import { percentages, widthAmong, widthOf } from "../lib/digits.js";
import { el } from "../lib/dom.js";
import { cellText } from "../lib/times.js";

/**
 * @typedef {Map<string, Cell | undefined>} Outputs One row's, by the names of their columns.
 * @typedef {ReturnType<typeof outputWriter>} OutputWriter
 * @typedef {{predictions?: Predictions | ClassPredictions | null, levels?: string[] | null, label?: string}} Predicting
 */

const COMPARED = 50;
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

/** The estimate and the two ends that set the digits of an output. @param {string} name */
function intervalFor(name) {
  const [, level] = name.match(/^(?:chance|lower|upper)_(.*)$/s) ?? [];
  if (level !== undefined) return [CHANCE, "lower_", "upper_"].map((prefix) => prefix + level);
  const risk = name.replace(/_(lower|upper)$/, "");
  if (name.startsWith(RISK)) return [risk, `${risk}_lower`, `${risk}_upper`];
  return ["prediction", "mean_lower", "mean_upper"];
}

/** Writes each output of a row. Predictions with no interval are told apart from those of the other rows.
 * @param {Outputs[]} rows @param {Scale} amount @param {Column} [response]
 * @returns {(outputs: Outputs, name: string) => string | null}
 */
export function outputWriter(rows, amount, response) {
  const means = rows.slice(0, COMPARED).map((outputs) => Number(outputs.get("prediction") ?? Number.NaN));
  const range = widthAmong([Number(response?.min), Number(response?.max)]) / 10;
  const spread = Math.min(...[widthAmong(means), range].filter((width) => width > 0));
  return (outputs, name) => {
    const cell = outputs.get(name);
    if (typeof cell !== "number") return cell ?? null;
    if (name === OWN) return percentage(cell);
    const names = intervalFor(name);
    const interval = names.map((one) => /** @type {Value | undefined} */ (outputs.get(one)));
    if (names[0] !== "prediction") return percentages(widthOf(interval), interval)(cell);
    return amount(widthOf(interval) || spread, interval)(cell);
  };
}

/** For a time to an event. @param {Outputs} outputs @param {Parameters<typeof cellText>[0]} time @param {OutputWriter} write */
export function riskWordsOf(outputs, time, write) {
  /** @param {string} name @param {string} ends */
  function within(name, ends) {
    const [own, lower, upper] = [name, `${ends}_lower`, `${ends}_upper`].map((one) => write(outputs, one));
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

/** @param {Outputs} outputs @param {OutputWriter} write */
export function wordsOf(outputs, write) {
  const { classes, centiles } = kindsIn(outputs);
  /** @param {string} name */
  const text = (name) => write(outputs, name);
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
