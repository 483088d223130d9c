// The question to start from, which decides the first fit of whatever is opened next. It is `question` in the URL.
import { ROOT } from "../lib/api.js";
import { el, find } from "../lib/dom.js";
import { asking, QUESTIONS } from "../lib/questions.js";
import { stateOf } from "../lib/store.js";

/** @returns {string | undefined} */
const asked = () => [...QUESTIONS.keys()].find((key) => key === stateOf(location.search).question);

/** The chosen question's fit of a dataset, if there is a chosen question. @param {string} data */
export function answerLink(data) {
  const question = asked();
  return question && asking(question, { data });
}

/** @param {() => void} onChange */
export function offerQuestions(onChange) {
  const cards = [...QUESTIONS].map(([key, { text, gives, example }]) => {
    const pick = el(
      "button",
      { type: "button", value: key, onclick: () => choose(key) },
      el("strong", {}, text),
      el("span", { className: "note" }, gives),
    );
    return el(
      "li",
      { className: "card" },
      pick,
      el("a", { href: asking(key, { data: example }), ariaLabel: `See an example: ${text}` }, "See an example"),
    );
  });
  const list = find("#questions");
  list.append(...cards);

  function show() {
    for (const pick of list.querySelectorAll("button")) pick.ariaPressed = String(pick.value === asked());
    const text = QUESTIONS.get(asked() ?? "")?.text;
    find("#asked").textContent = text ? `Now give Batten a table, to ask: ${text}` : "";
  }

  /** @param {string} key */
  function choose(key) {
    history.replaceState(null, "", key === asked() ? `${ROOT}/` : `${ROOT}/?question=${key}`);
    show();
    onChange();
    if (asked()) find("#asked").scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
  show();
}
