// The card that opens every result: what it says, and the ways to take it elsewhere.

import { clearRefusal } from "../export/taking.js";
import { familyReason } from "../family/choice.js";
import { isCensored } from "../family/follow-up.js";
import { button, div, el, find, footnote } from "../lib/dom.js";
import { prose } from "../lib/format.js";
import { address } from "../lib/store.js";
import { foldMethods, foldSentence } from "../noise/folds.js";
import { noisesOf } from "../noise/result.js";
import { openNoise } from "../noise/section.js";
import { bandMethods, bandSentence } from "../noise/words.js";
import { missingLine, missingText } from "../rows/missing.js";
import { filterText } from "../rows/where.js";
import { errorMessage } from "../ui/messages.js";
import { downloads } from "./downloads.js";
import { copyable, declareCall, drawer, fitCode } from "./drawer.js";
import { lead } from "./lead.js";
import { leftOut, leftOutText } from "./left-out.js";
import { pinning, sideBySide } from "./pin.js";
import { saveForm } from "./save.js";
import { methodsOf, summaryOf } from "./words.js";

/**
 * @template {Reply} Result
 * @param {Page<Result>} page @param {Dataset} dataset @param {Store} store
 */
export function storyCard(page, dataset, store) {
  /** @typedef {{state: State, result?: Result, error?: unknown}} Pinned */
  /** @type {{result: Result, state: State, model: string, summary: string, methods: string}} */
  let shown;
  const node = find("#story");
  const text = lead();
  const noise = el("p", { id: "noise", className: "noise" });
  const change = button("Change", openNoise);
  change.ariaLabel = "Change the noise model";
  const missing = missingLine(store);
  const unused = el("p", { id: "left-out", className: "note" });
  const beside = el("section", { id: "pinned", className: "card panel fitted", hidden: true });
  const pin = button("Pin this fit", () => store.set(pinning(store.state)), "");
  pin.title = "Keeps it in view while you try another";
  const unpin = button("Unpin", () => {
    store.set({ pin: "" });
    pin.focus();
  });

  /** A page that cannot predict has no one model to save. */
  const saving = (page.saves ?? page.inputs) && saveForm(dataset, () => [page.request(shown.state), shown.state]);
  /** @type {import("./drawer.js").Leaf[]} */
  const keeping = saving ? [["Save as a model", () => [saving()]]] : [];
  const leaves = drawer(
    [
      ["Methods", () => [copyable(shown.methods, "p", "Methods paragraph")]],
      [
        "Download",
        downloads(
          dataset,
          () => page.sheets(shown.result, shown.state),
          () => shown,
        ),
      ],
      ...fitCode(dataset),
      ...keeping,
    ],
    [pin, button("Settings", () => find("#controls :is(select, input)").focus(), "to-settings")],
  );
  node.append(text.node, noise, missing.node, unused, ...leaves.nodes);
  find("#side").prepend(beside);

  /** @param {Result} result @param {State} state @param {Pinned} pinned */
  function comparison(result, state, { state: own, result: other, error }) {
    const head = div(
      "row",
      el("h2", {}, "The pinned fit"),
      div("tools", el("a", { className: "button quiet", href: address(store.page, own) }, "Open it"), unpin),
    );
    if (!other) return [head, errorMessage("The pinned fit failed", error)];
    if (other === result)
      return [head, el("p", {}, "This fit is pinned. Change a setting to compare the next with it.")];
    const alike =
      [
        "y",
        "family",
        "weights",
        "trials",
        "failures",
        "where",
        ...(isCensored(state) ? ["status", "event", "start", "since", "until", "strata"] : []),
      ].every((key) => (own[key] ?? "") === (state[key] ?? "")) && other.rows.used === result.rows.used;
    const note = prose(
      `Pinned: ${page.story(other, own).model}.`,
      filterText(dataset, own),
      !alike &&
        `The two differ in their rows, weights${isCensored(state) ? ", strata" : ""} or response, so their deviances and criteria cannot be compared.`,
    );
    return [head, sideBySide(page.numbers(result, state), page.numbers(other, own)), footnote(note)];
  }

  /** @param {Result} result @param {State} state @param {Pinned | undefined} pinned */
  function show(result, state, pinned) {
    const story = page.story(result, state);
    const [fitted, shows, careful] = summaryOf(story, result, dataset, state);
    const noises = noisesOf(result);
    const allowance = (page.banded ? bandSentence : foldSentence)(noises, dataset, state);
    const methods = prose(story.methods, (page.banded ? bandMethods : foldMethods)(noises, dataset, state));
    const omitted = page.predictors ? leftOutText(leftOut(dataset, state, page.predictors(state))) : "";
    shown = {
      result,
      state,
      model: story.model,
      summary: prose(fitted, shows, careful, familyReason(state), allowance, missingText(result.rows), omitted),
      methods: methodsOf(methods, result, dataset, state),
    };
    text.show(fitted, shows, careful, familyReason(state));
    noise.replaceChildren(el("span", {}, allowance), " ", change);
    noise.hidden = !allowance;
    missing.show(result.rows, state);
    unused.textContent = omitted;
    unused.hidden = !omitted;
    node.ariaBusy = "false";
    declareCall("The fit", { ...page.request(state), formula: page.formula?.(result) });
    const other = pinned?.result === result ? undefined : pinned?.result;
    declareCall("The pinned fit", pinned && other && { ...page.request(pinned.state), formula: page.formula?.(other) });
    clearRefusal();
    leaves.refresh();
    beside.hidden = !pinned;
    beside.replaceChildren(...(pinned ? comparison(result, state, pinned) : []));
  }

  /** For when the fit is on the move, and the words are about the one before. */
  function lapse() {
    node.ariaBusy = "true";
  }
  return { show, lapse };
}
