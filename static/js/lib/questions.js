// The four questions that a user may start from, and the fit that answers each.

import { pickedBy } from "../family/choice.js";
import { capabilities, familyOf } from "./capabilities.js";
import { columnOf, isTwoValued } from "./columns.js";
import { address } from "./store.js";
import { suggestionFor } from "./suggestion.js";
import { carried } from "./tabs.js";

/** By the value of `question` in a URL. `binary` is whether its response must be, or must not be.
 * @type {Map<string, {text: string, gives: string, page: string, example: string, binary?: boolean}>}
 */
export const QUESTIONS = new Map([
  [
    "change",
    {
      text: "How does y change with x?",
      gives: "A smooth curve with its band, and where it rises, falls and peaks.",
      page: "curve",
      example: "example-penguins",
      binary: false,
    },
  ],
  [
    "chance",
    {
      text: "What is the chance of an event?",
      gives: "A probability curve for a yes or no, with odds ratios.",
      page: "curve",
      example: "example-breast-cancer",
      binary: true,
    },
  ],
  [
    "columns",
    {
      text: "Which columns matter?",
      gives: "A cross-validated lasso, which keeps the columns that help to predict.",
      page: "path",
      example: "example-diabetes",
    },
  ],
  [
    "best",
    {
      text: "Which model predicts best?",
      gives: "Several models, ranked by their error on rows that they never saw.",
      page: "compare",
      example: "example-diabetes",
    },
  ],
]);

/** The link that asks a question. `answerTo` resolves it once the dataset is known.
 * @param {string} question @param {State} state
 */
export const asking = (question, state) =>
  address(QUESTIONS.get(question)?.page ?? "curve", { ...carried(state), question });

/** @param {boolean | undefined} needed @param {boolean} binary */
const suits = (needed, binary) => needed === undefined || needed === binary;

/** The question that a page answers as it stands, if any. @param {string} page @param {State} state */
export const questionOf = (page, state) =>
  [...QUESTIONS].find(([, one]) => one.page === page && suits(one.binary, familyOf(state).binary))?.[0];

/** The response stays if it suits the question; otherwise the best that does is found.
 * @param {Dataset} dataset @param {State} state @returns {Promise<State>}
 */
export async function answerTo(dataset, state) {
  const { binary } = QUESTIONS.get(state.question ?? "") ?? {};
  const { categorical, censored, binary: events } = familyOf(state);
  if (state.y && censored && binary) return { ...carried(state), open: "risk" };
  if (
    state.y &&
    (binary === undefined || (!categorical && binary === (events || isTwoValued(columnOf(dataset, state.y)))))
  )
    return carried(state);
  const wish = { family: capabilities[binary ? "binary_family" : "default_family"], method: "smoothing-spline" };
  const first = suggestionFor(dataset.id);
  // Any other family would ignore the censoring of follow-up.
  const timed = await first.then(
    ({ request }) => familyOf(request).censored,
    () => false,
  );
  const suggestion = await (binary === undefined || timed ? first : suggestionFor(dataset.id, wish));
  const open = timed && binary ? "risk" : "";
  return { data: dataset.id, where: state.where, y: suggestion.request.y, ...pickedBy(suggestion), open };
}
