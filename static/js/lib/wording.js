// The server writes for programs, of ids, routes and fields. This puts its messages in the page's words.
import { labelOf } from "./labels.js";
import { PHRASES } from "./phrases.js";
import { SENTENCES } from "./sentences.js";

const WORD = "'[\\w./[\\]-]+'";
const LIST = `${WORD}(?:(?:,| or|, or) ${WORD})*`;

/** It captures what the sentence itself quotes, and nothing in its gaps. @param {string} sentence */
function patternOf(sentence) {
  const parts = sentence.replace(/^(\{})+|(\{})+$/g, "").split(/((?<!\w)'(?:[\w./[\]-]|\{})+')/);
  // A mere fragment says too little to be followed into the next sentence.
  const anything = sentence.endsWith(".") ? ".*?" : "(?:(?!\\. ).)*?";
  /** @param {string} text @param {string} gap */
  const filled = (text, gap) => text.replace(/[.*+?^$()|[\]\\]/g, "\\$&").replaceAll("{}", gap);
  return new RegExp(
    parts.map((part, i) => (i % 2 ? `(${filled(part, "[\\w-]+")})` : filled(part, anything))).join(""),
    "dgs",
  );
}

/** Places that always hold the API's words, even in a gap: advice, lists of choices, and invalid fields. */
const FILLED = [
  `\\b(?:[Ss]et|[Rr]aise|[Ll]ower) (?:its )?(${LIST})`,
  `Set 'family' to (${LIST})`,
  `(?:cannot take the penalty|The solver) ${WORD}[^.]*\\. Choose from (${LIST})`,
  `(?:family takes|An average over the rows has) no (${LIST})`,
  `^(${WORD}) (?:should|has the unknown kind|needs a 'kind'|holds a string that)`,
  `^In (${WORD}): `,
  `^The field (${WORD}) is required`,
];

/** @type {RegExp[] | undefined} */
let patterns;

/** A word is the API's only where a sentence of the server's puts it. Anywhere else it is the user's own.
 * @param {string} message @returns {(place: number) => boolean}
 */
function apiPlaces(message) {
  patterns ??= [...SENTENCES.map(patternOf), ...FILLED.map((source) => new RegExp(source, "dgs"))];
  const spans = patterns.flatMap((one) => [...message.matchAll(one)].flatMap(({ indices }) => indices?.slice(1) ?? []));
  return (place) => spans.some((span) => span !== undefined && span[0] <= place && place < span[1]);
}

/** @param {string} message */
function labelled(message) {
  if (!message.includes("'")) return message;
  const isApi = apiPlaces(message);
  return message.replace(new RegExp(WORD, "g"), (word, at) => (isApi(at) ? `“${labelOf(word.slice(1, -1))}”` : word));
}

/** @param {string} message */
export const plainly = (message) =>
  PHRASES.reduce((text, [phrase, words]) => text.replace(phrase, words), labelled(message));

/** The fields that a message suggests setting. @param {string} message */
export const advisedFields = (message) =>
  (message.match(new RegExp(`\\b[Ss]et ${LIST}`, "g")) ?? []).flatMap((advice) =>
    [...advice.matchAll(/'(\w+)'/g)].map(([, field]) => field),
  );
