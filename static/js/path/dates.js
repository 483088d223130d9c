// A date's coefficient is for a day or a second, as in R, which may be too short a step to read.

import { isCensored } from "../family/follow-up.js";
import { isDated } from "../lib/columns.js";
import { footnote } from "../lib/dom.js";
import { number, prose } from "../lib/format.js";

const DAY = 86400;
/** @type {[words: string, seconds: number][]} */
const STEPS = [
  ["a year", 365.25 * DAY],
  ["a day", DAY],
  ["an hour", 3600],
  ["a minute", 60],
];

/** The longest step that the column spans, if that is longer than its unit. @param {Column} column @param {number} unit */
function stepOf({ min, max }, unit) {
  const span = (Date.parse(String(max)) - Date.parse(String(min))) / 1000;
  return STEPS.find(([, seconds]) => seconds <= span && seconds > unit);
}

/** @param {Column} column @param {number} slope @param {State} state */
function explained(column, slope, state) {
  const [units, unit] = column.type === "date" ? ["days", DAY] : ["seconds", 1];
  const [counts, step] = [`${column.name} counts ${units} from 1970`, stepOf(column, unit)];
  if (!step || !slope) return `${counts}.`;
  const change = (slope * step[1]) / unit;
  const [what, size] = isCensored(state) ? ["hazard ratio", Math.exp(change)] : ["coefficient", change];
  return `${counts}, so its ${what} comes to ${number(size)} ${step[0]}.`;
}

/** For the dates that a linear model keeps. @param {Dataset} dataset @param {State} state
 * @param {(Record<string, Value> | null | undefined)[]} links The coefficients of each linear predictor.
 */
export function dateNote({ columns }, state, links) {
  const sentences = columns.filter(isDated).map((column) => {
    const slopes = links.map((own) => (own && Object.hasOwn(own, column.name) && own[column.name]) || 0);
    return slopes.some(Boolean) && explained(column, slopes.length === 1 ? slopes[0] : 0, state);
  });
  return sentences.some(Boolean) ? footnote(prose(...sentences)) : "";
}
