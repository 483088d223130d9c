// The model as a formula, which can be edited. The state stays the terms: the server turns each into the other.
import { detailOf, post, Refusal } from "../lib/api.js";
import { div, el } from "../lib/dom.js";
import { Latest } from "../lib/latest.js";
import { subjectOf } from "../noise/request.js";
import { changesFor } from "./formula-state.js";

const HELP = "Enter applies it, and Escape takes it back. Try s(x), ns(x, 4), log(x), a * b or (1 | group).";
const STALE = "This is the last model that was fitted.";
const UNWRITTEN = "These terms cannot be written as a formula. One typed here replaces them.";

/** The server counts code points, and a text field UTF-16 units. @param {string} text @param {FormulaPlace} place */
const unitsOf = (text, { start, end }) => [start, end].map((count) => [...text].slice(0, count).join("").length);

/** @param {Dataset} dataset @param {Store} store */
export function formulaEditor(dataset, store) {
  const input = el("textarea", { id: "formula", rows: 1, spellcheck: false, autocapitalize: "off" });
  // It lies under the field, to give it its height and to underline a mistake.
  const mirror = el("div", { ariaHidden: "true" });
  const mistake = el("p", { id: "formula-mistake", className: "mistake", ariaLive: "assertive" });
  const help = el("p", { id: "formula-help", className: "note" }, HELP);
  const label = el("label", { htmlFor: input.id }, "Formula");
  const stale = el("p", { className: "note stale", hidden: true }, STALE);
  const node = el("div", { id: "formula-editor" }, label, div("written", mirror, input), mistake, stale, help);
  input.setAttribute("aria-describedby", `${mistake.id} ${help.id}`);
  input.enterKeyHint = "go";
  /** That of the last fit, and the last text that was sent or shown. */
  let [fitted, settled] = ["", ""];
  /** Whether the text was accepted, and awaits its fit. */
  let applied = false;
  /** @type {number[] | undefined} */
  let marked;
  const latest = new Latest(refuse, node);

  /** @param {string} words @param {number[]} [range] */
  function say(words, range) {
    const [text, [start, end] = [0, 0]] = [`${input.value} `, range];
    const stop = Math.max(end, start + 1);
    mirror.replaceChildren(...(range ? [text.slice(0, start), el("mark", {}, text.slice(start, stop))] : []));
    mirror.append(text.slice(range ? stop : 0));
    mistake.textContent = words;
    input.ariaInvalid = words ? "true" : null;
    marked = range;
  }

  const point = () => marked && input.setSelectionRange(marked[0], marked[1]);

  /** @param {unknown} error */
  function refuse(error) {
    const place = error instanceof Refusal ? error.place : undefined;
    say(detailOf(error), place && unitsOf(input.value, place));
    if (document.activeElement === input) point();
  }

  const abandon = () => latest.run(async () => {});

  /** @param {string} text */
  function write(text) {
    abandon();
    input.value = settled = text;
    applied = false;
    say("");
  }

  function apply() {
    const formula = input.value;
    if (!formula.trim()) return write(fitted);
    settled = formula;
    // It would cover the outcome.
    help.hidden = true;
    say("");
    latest.run(async (signal) => {
      const exclude = [store.state.weights, subjectOf(store.state), store.state.since].filter(Boolean);
      const fields = await post("formula", { data: dataset.id, formula, exclude }, signal);
      const changes = await changesFor(dataset, store, fields);
      signal.throwIfAborted();
      applied = true;
      store.set(changes);
    });
  }

  input.oninput = () => {
    abandon();
    [applied, settled] = [false, fitted];
    say("");
  };
  input.onfocus = () => {
    help.hidden = Boolean(marked);
    point();
  };
  input.onblur = () => input.value !== settled && document.hasFocus() && apply();
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") write(fitted);
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (input.value !== fitted || !node.closest("[data-status=ready]")) apply();
  };

  /** What is being typed stays, and so does a mistake until the model changes. @param {string | null | undefined} formula */
  function show(formula) {
    const [text, typing] = [formula ?? "", input.value !== settled];
    if (!typing && (applied || text !== fitted)) write(text);
    fitted = text;
    input.placeholder = formula ? "" : UNWRITTEN;
    if (!input.value) mirror.textContent = input.placeholder;
    input.ariaInvalid = mistake.hasChildNodes() ? "true" : null;
  }

  /** A control may lead to a model that has no fit, and so no formula. */
  function lapse() {
    stale.hidden = applied || !fitted;
  }
  return { node, show, lapse };
}
