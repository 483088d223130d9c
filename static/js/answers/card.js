// The Answers card. It asks one question at a time, in a request of its own, so the page's fit never waits for it.
/** @import { Asked, Question } from "./questions.js" */

import { curvesOf } from "../curve/request.js";
import { Cache } from "../lib/cache.js";
import { allows, familyOf, methodIn } from "../lib/capabilities.js";
import { columnOf } from "../lib/columns.js";
import { div, el, footnote } from "../lib/dom.js";
import { compute } from "../lib/jobs.js";
import { Latest } from "../lib/latest.js";
import { meansOf, timedResponse } from "../lib/times.js";
import { linesField, withLines } from "../noise/lines.js";
import { isUnexplained } from "../noise/result.js";
import { kept } from "../rows/kept.js";
import { declareCall } from "../story/drawer.js";
import { responseName } from "../story/words.js";
import { Gallery } from "../ui/gallery.js";
import { errorMessage, warningMessages } from "../ui/messages.js";
import { AVERAGE, setColumn } from "./average.js";
import { CENTILES } from "./centiles.js";
import { questionFields } from "./fields.js";
import { CHECKS, QUESTIONS, SHAPE } from "./questions.js";
import { valuesFor } from "./values.js";
import { heldAt, placesOn } from "./words.js";

const [TOLD, UNFOLDED] = [12, 4];
const DOUBTS = ["after-selection", "separation", "not-converged"];

/**
 * @typedef {object} Source What differs between the pages.
 * @property {(state: State) => Call} request The page's own, to which a question adds.
 * @property {(curves: Curves, state: State) => {x?: string | null, axes: string[], categories: string[]}} columns
 * @property {boolean} [alone] Whether the card has the page's only plot of the rows, and so its controls.
 * @property {string} ungrouped How to get groups to compare.
 */

/** @param {string[]} texts */
const paragraphs = (texts) => texts.filter(Boolean).map((text) => el("p", {}, text));

/** @param {Question} question @param {Curves} reply @param {Asked} asked */
function told({ each, all, note }, reply, asked) {
  const groups = (each ? reply.fits.slice(0, TOLD) : []).flatMap(
    /** @returns {(Node | string)[]} */ (fit, i) => {
      const [title, words] = [fit.label ? el("h3", {}, fit.label) : "", paragraphs(each?.(fit, asked) ?? [])];
      return reply.fits.length > UNFOLDED
        ? [el("details", { open: !i }, el("summary", {}, title), ...words)]
        : [title, ...words];
    },
  );
  const more =
    each && reply.fits.length > TOLD ? `Only the first ${TOLD} of ${reply.fits.length} groups are described. ` : "";
  return [...groups, ...paragraphs(all?.(reply, asked) ?? []), footnote(more + note(reply, asked))];
}

/** @param {Dataset} dataset @param {Store} store @param {Source} source */
export function answersCard(dataset, store, source) {
  /** @type {Asked & import("./fields.js").Choices} */
  let asked;
  const tabs = [...QUESTIONS].map(([ask, { name }]) =>
    el("button", { type: "button", value: ask, onclick: () => store.set({ ask }) }, name),
  );
  const controls = questionFields(() => asked).map((field) => field(store.set));
  /** @type {Figure | undefined} */
  let drawn;
  const lines = linesField(() => drawn)(store.set);
  lines.node.hidden = true;
  const text = el("div", { className: "sentences", ariaLive: "polite" });
  const plots = new Gallery("answer");
  const below = div("below");
  const fields = div("fields", ...controls.map(({ node }) => node));
  const questions = el("div", { className: "questions", role: "group", ariaLabel: "Questions" }, ...tabs);
  const node = el(
    "section",
    { id: "answers", className: "card panel fitted" },
    el("header", {}, el("h2", {}, "Answers"), questions),
    div("answer", el("div", {}, fields, text, lines.node), plots.node),
    below,
  );

  /** @param {(Node | string)[]} words @param {Parameters<Gallery["show"]>[0]} [figures] @param {Node[]} [more] */
  function say(words, figures = [], more = []) {
    below.replaceChildren(...more);
    text.replaceChildren(...words);
    plots.show(figures);
    node.ariaBusy = "false";
  }
  const replies = new Cache(6);
  const latest = new Latest((error) => say([errorMessage("No answer", error, () => store.set({}))]));

  /** @param {Curves} curves @param {State} state */
  function read(curves, state) {
    const { x: along, axes, categories } = source.columns(curves, state);
    const set =
      state.ask === "average" ? setColumn(dataset, state, curves.fits[0], [...categories, ...axes]) : undefined;
    const [x, levelled] = [set?.name ?? along, categories.includes(set?.name ?? "")];
    const rows = kept(dataset, state);
    const column = columnOf(rows, x ?? undefined);
    const between = categories.find((name) => name === (levelled ? x : state.between)) ?? categories[0];
    const levels = state.by
      ? curves.fits.map(({ label }) => label)
      : (set?.levels ?? columnOf(rows, between)?.levels ?? []);
    const response = timedResponse(dataset, state);
    const values =
      column && !levelled
        ? valuesFor(state, column, curves, response)
        : { at: "", reference: "", target: "", kept: {} };
    const names = { x: x ?? "", y: responseName(state), amount: meansOf(response, state), ...placesOn(column) };
    const baseline = levels.find((level) => level === state.baseline);
    const method = methodIn(source.request(state));
    const level = state.by ? undefined : levels.find((one) => one === state.level);
    const coded = columnOf(dataset, between)?.type === "number";
    const hold = level === undefined ? undefined : { [between]: coded ? Number(level) : level };
    const choices = { axes, categories, levels, levelled };
    return { dataset, state, method, column, response, names, curves, values, between, baseline, hold, ...choices };
  }

  /** @param {Curves} curves @param {State} state @returns {void} */
  function show(curves, state) {
    asked = read(curves, state);
    const question = QUESTIONS.get(state.ask ?? "") ?? SHAPE;
    /** An average is over the other columns, so it needs some. @param {Question} one */
    const offered = (one) =>
      allows(asked.method, state, one.field) &&
      // Groups with baseline hazards of their own have no ratio between them.
      !(one.field === "difference" && state.by && familyOf(state).censored) &&
      (one !== AVERAGE || asked.axes.length + asked.categories.length > 1);
    // A question may be left open from a response that could answer it.
    if (question !== SHAPE && !offered(question)) return show(curves, { ...state, ask: "" });
    node.dataset.ask = state.ask ?? "";
    for (const [i, one] of [...QUESTIONS.values()].entries())
      Object.assign(tabs[i], {
        ariaPressed: String(one === question),
        hidden: !offered(one),
      });
    for (const control of controls) control.show(state);
    node.ariaBusy = "true";
    latest.run(async (signal) => {
      declareCall("The answer", undefined);
      if (!asked.column && question !== CHECKS)
        return say(
          paragraphs(["This is read from a curve, so it needs a number or date column that is in the model."]),
        );
      if (state.ask === "groups" && !asked.between) return say(paragraphs([source.ungrouped]));
      const { route, body } = source.request(state);
      const call = { route, body: { ...body, ...question.request(asked) } };
      declareCall("The answer", call);
      const reply = curvesOf(
        await replies.get(call, () => compute(route, { ...call.body, figures: true }, signal), signal),
      );
      signal.throwIfAborted();
      const compared = state.ask === "groups" ? asked.between : undefined;
      const held = question === CHECKS ? "" : heldAt(dataset, reply.fits[0].held, compared);
      const fresh = reply.warnings.filter(({ message }) => curves.warnings.every((old) => old.message !== message));
      const doubted =
        ![CHECKS, CENTILES].includes(question) &&
        (isUnexplained(curves) || curves.warnings.some(({ code }) => DOUBTS.includes(code)));
      const doubt = doubted ? "Mind the warning above: this may be overconfident." : "";
      const notes = [held, doubt].map((note) => footnote(note));
      const figures = question.plots(reply.figures ?? {}, asked);
      drawn = source.alone ? figures[0][1] : undefined;
      lines.show(state);
      say(
        [...told(question, reply, asked), ...notes, ...warningMessages(fresh)],
        figures.flatMap(([title, figure]) =>
          figure ? [{ title, figure: withLines(figure, state), caption: "" }] : [],
        ),
        question.below?.(reply, asked),
      );
    });
  }

  /** For when the curve is on the move, and the answers are about the one before. */
  function lapse() {
    node.ariaBusy = "true";
    latest.run(async () => {});
  }
  return { node, show, lapse };
}
