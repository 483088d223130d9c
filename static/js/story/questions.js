import { el, find } from "../lib/dom.js";
import { asking, QUESTIONS, questionOf } from "../lib/questions.js";
import { address } from "../lib/store.js";

/** Fills the row of questions above a result. @param {string} page @param {State} state */
export function linkQuestions(page, state) {
  const row = find("#questions");
  if (!row.children.length) row.append(...[...QUESTIONS.values()].map(({ text }) => el("a", {}, text)));
  const current = state.y && questionOf(page, state);
  for (const [i, question] of [...QUESTIONS.keys()].entries()) {
    const href = question === current ? address(page, state) : asking(question, state);
    Object.assign(row.children[i], { href, ariaCurrent: question === current ? "true" : null });
  }
}
