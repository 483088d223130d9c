// The held-out scores of a page's own fit of classes. One comparison of that fit alone keeps all its tuning inside the folds.

import { Cache } from "../lib/cache.js";
import { familyOf, methodIn } from "../lib/capabilities.js";
import { button, find, footnote } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { compute } from "../lib/jobs.js";
import { Latest } from "../lib/latest.js";
import { declareCall } from "../story/drawer.js";
import { errorMessage, warningMessages } from "../ui/messages.js";
import { classCards } from "./classes.js";

const TITLE = "Held-out scores";
// Scoring takes about ten times as long as the fit.
const CHEAP_MS = 500;
// Whoever is still changing settings should not have to share the server with it.
const PAUSE_MS = 600;

/** Rows that the fit's own folds keep together stay together. @param {Call} call */
function comparisonOf(call) {
  const { data, where, y, family, event, levels, weights, trials, offset, noise, ...request } = call.body ?? {};
  const { group, column } = /** @type {Partial<FoldSpec>} */ (request.cv ?? {});
  const shared = { data, where, y, family, event, levels, weights, trials, offset, noise };
  const fits = [{ method: methodIn(call), request }];
  return { route: "compare", body: { ...shared, cv: { group: group ?? column }, fits } };
}

/** @param {Call} call @param {State} state */
const applies = ({ route }, state) =>
  /^fits\/[^/]+$/.test(route) && (familyOf(state).binary || familyOf(state).categorical);

/** @param {Ranking} result */
function remarks({ folds, rows, noise, warnings }) {
  const kept = noise.subject ? `, which keep each ${noise.subject.column} whole` : "";
  const runs = noise.correlation ? `, which are runs of ${noise.correlation.along}` : "";
  const how = `From ${number(rows.used)} rows in ${folds} folds${kept || runs}. The model was fitted and tuned afresh without each fold.`;
  return [footnote(how), ...warningMessages(warnings.filter(({ code }) => code === "unseen-level"))];
}

export function heldOutCard() {
  /** @type {ReturnType<typeof comparisonOf>} */
  let call;
  let pause = 0;
  const start = button("Score this fit", score, "");
  const cards = classCards(TITLE, start);
  find("#content").append(cards.node);
  /** @type {Cache<Ranking>} */
  const replies = new Cache(6);
  /** How long each fit took when it was first made. @type {WeakMap<object, number>} */
  const costs = new WeakMap();
  const latest = new Latest((error) => offer(errorMessage("No scores", error)));

  /** @param {Node} words */
  function offer(words) {
    cards.say(words);
    cards.node.ariaBusy = "false";
    start.hidden = false;
  }

  function wait() {
    cards.say(footnote("Scoring this fit on rows that it has not seen…"));
    cards.node.classList.add("idle");
    cards.node.ariaBusy = "true";
    start.hidden = true;
  }

  function score() {
    wait();
    latest.run(async (signal) => {
      const { route, body } = call;
      const result = await replies.get(body, () => compute(route, { ...body, figures: true }, signal), signal);
      signal.throwIfAborted();
      cards.show(result, result.fits[0], remarks(result));
      cards.node.classList.remove("idle");
      cards.node.ariaBusy = "false";
      declareCall(TITLE, call);
    });
  }

  /** For when the fit on show is about to change. */
  function lapse() {
    if (cards.node.hidden) return;
    clearTimeout(pause);
    latest.run(async () => {});
    cards.node.ariaBusy = "true";
  }

  /** @param {Call} fit The page's request. @param {State} state @param {object} result @param {number} waited In milliseconds. */
  function show(fit, state, result, waited) {
    lapse();
    declareCall(TITLE, undefined);
    cards.node.hidden = !applies(fit, state);
    if (cards.node.hidden) return;
    call = comparisonOf(fit);
    costs.set(result, costs.get(result) ?? waited);
    wait();
    if (Number(costs.get(result)) < CHEAP_MS) pause = setTimeout(score, PAUSE_MS);
    else offer(footnote("AUC, Brier score, a confusion table and calibration. They take about ten more fits."));
  }
  return { show, lapse };
}
