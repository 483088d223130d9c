// The held-out scores of a page's own fit of classes. One comparison of that fit alone keeps all its tuning inside the folds.

import { Cache } from "../lib/cache.js";
import { familyOf, methodIn } from "../lib/capabilities.js";
import { button, find, footnote } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { compute } from "../lib/jobs.js";
import { Latest } from "../lib/latest.js";
import { declareCall } from "../story/drawer.js";
import { errorMessage, warningMessages } from "../ui/messages.js";
import { more } from "../ui/more.js";
import { classCards } from "./classes.js";

const TITLE = "Held-out scores";
const OFFER = "AUC, Brier score, a confusion table and calibration. They take about ten more fits.";
// Scoring takes about ten times as long as the fit.
const CHEAP_MS = 500;
// Whoever is still changing settings should not have to share the server with it.
const PAUSE_MS = 600;

/** Rows that the fit's own folds keep together stay together. @param {Call} call */
function comparisonOf(call) {
  const { data, where, y, family, event, levels, weights, noise, missing, ...rest } = call.body ?? {};
  const { trials, failures, offset, log_offset, ...request } = rest;
  const { group, column } = /** @type {Partial<FoldSpec>} */ (request.cv ?? {});
  const shared = {
    data,
    where,
    y,
    family,
    event,
    levels,
    weights,
    trials,
    failures,
    offset,
    log_offset,
    noise,
    missing,
  };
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

/** @param {(state: State) => Call} requestOf The page's. */
export function heldOutCard(requestOf) {
  /** The fit that the card is about, until the page's request changes. @type {{call: Call, result: object} | undefined} */
  let about;
  let [pause, filled] = [0, false];
  const start = button("Score this fit", score, "");
  const cards = classCards(TITLE, start);
  const node = more("How well it predicts", "Held-out scores and calibration", ...cards.parts);
  Object.assign(node, { id: "held-out", hidden: true }).classList.add("fitted");
  find("#content").append(node);
  /** @type {Cache<Ranking>} */
  const replies = new Cache(6);
  /** How long each fit took when it was first made; nothing once it has been scored. @type {WeakMap<object, number>} */
  const costs = new WeakMap();
  const latest = new Latest((error) => offer(errorMessage("No scores", error)));

  /** A report leaves out what is `idle`. @param {"busy" | "offered" | "scored"} status */
  function mark(status) {
    node.ariaBusy = String(status === "busy");
    node.classList.toggle("idle", status !== "scored");
    start.hidden = status !== "offered";
    if (status !== "busy") filled = status === "scored";
    declareCall(TITLE, status === "scored" && about ? comparisonOf(about.call) : undefined);
  }

  /** @param {Node} words */
  function offer(words) {
    cards.say(words);
    mark("offered");
  }

  /** The last scores stay, dimmed, so that the page does not jump. */
  function wait() {
    if (!filled) cards.say(footnote("Scoring this fit on rows that it has not seen…"));
    mark("busy");
  }

  function score() {
    if (!about) return;
    const [{ route, body }, fit] = [comparisonOf(about.call), about.result];
    wait();
    latest.run(async (signal) => {
      const result = await replies.get(body, () => compute(route, { ...body, figures: true }, signal), signal);
      signal.throwIfAborted();
      costs.set(fit, 0);
      cards.show(result, result.fits[0], remarks(result));
      mark("scored");
    });
  }

  /** @param {State} state */
  function isCurrent(state) {
    try {
      return JSON.stringify(requestOf(state)) === JSON.stringify(about?.call);
    } catch {
      return false;
    }
  }

  /** Stops work on a fit that the new state leaves behind. @param {State} state */
  function lapse(state) {
    if (!about || isCurrent(state)) return;
    about = undefined;
    clearTimeout(pause);
    latest.run(async () => mark("busy"));
  }

  /** @param {State} state @param {object} result @param {number} waited For that result, in milliseconds. */
  function show(state, result, waited) {
    if (about) return;
    const call = requestOf(state);
    node.hidden = !applies(call, state);
    if (node.hidden) return;
    about = { call, result };
    costs.set(result, costs.get(result) ?? waited);
    if (Number(costs.get(result)) >= CHEAP_MS) return offer(footnote(OFFER));
    wait();
    pause = setTimeout(score, PAUSE_MS);
  }
  return { show, lapse };
}
