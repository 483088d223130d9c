// What every page that fits a model does: load the dataset, build the form, and turn each state into a result.

import { heldOutCard } from "./compare/held-out.js";
import { besideFamily, noteSubject, parameterNumbers, pickedBy, pickFamily } from "./family/choice.js";
import { eventQuestion, guessEvent, lacksEvent } from "./family/event.js";
import { isCensored } from "./family/follow-up.js";
import { followUpSection } from "./family/follow-up-fields.js";
import { reportLevels } from "./family/levels.js";
import { datasetRoute, get, ROOT } from "./lib/api.js";
import { Cache } from "./lib/cache.js";
import { capabilities, familyOf, loadCapabilities } from "./lib/capabilities.js";
import { markIdentifiers } from "./lib/columns.js";
import { button, el, find } from "./lib/dom.js";
import { capitalised } from "./lib/format.js";
import { compute } from "./lib/jobs.js";
import { Latest } from "./lib/latest.js";
import { released } from "./lib/pressing.js";
import { answerTo } from "./lib/questions.js";
import { address, Store, stateOf } from "./lib/store.js";
import { addressOf, likelyFits, pageOf, suggestionFor } from "./lib/suggestion.js";
import { carried, homeOf, linkTabs, rememberFit } from "./lib/tabs.js";
import { noisesOf } from "./noise/result.js";
import { noiseSection } from "./noise/section.js";
import { predictionsCard } from "./predict/card.js";
import { readingBesideFit } from "./reading/beside-fit.js";
import { describeKept } from "./rows/kept.js";
import { rowsSection } from "./rows/section.js";
import { whereOf } from "./rows/where.js";
import { storyCard } from "./story/card.js";
import { likelyLine } from "./story/likely.js";
import { linkQuestions } from "./story/questions.js";
import { buildForm } from "./ui/form.js";
import { announceCompiling, errorMessage, message, warningMessages } from "./ui/messages.js";
import { preview } from "./ui/preview.js";
import { blame, settle, working } from "./ui/status.js";
import { stats } from "./ui/table.js";
import { rememberZooms } from "./ui/zoom.js";

/**
 * @template {Reply} Result
 * @typedef {object} Page
 * @property {Section[]} sections The data's and the model's, which stand open, then those that fold.
 * @property {(state: State, suggestion: Suggestion | undefined) => State} defaults For a URL that names no `x`.
 * @property {(state: State) => Call} request Without `figures`.
 * @property {(state: State, signal: AbortSignal) => Promise<void>} [prepare] Fetches what `request` needs to know.
 * @property {boolean} [banded] Whether the noise shapes a band. Otherwise it shapes the folds and criteria.
 * @property {(notice: Caution, result: Result) => Node | undefined} [remedy] A button that acts on a warning.
 * @property {(reply: never) => Result} [read] If a reply is not the result as it stands.
 * @property {(result: Result, state: State, pinned: Result | undefined) => void} render
 * @property {(result: Result, state: State) => KeyNumbers} numbers They fill `#numbers`, if the page has one.
 * @property {(result: Result, state: State) => Story} story
 * @property {(result: Result, state: State) => Sheets} sheets
 * @property {(result: Result) => string | null | undefined} [formula]
 * @property {() => void} [lapse] For when the settings have changed, and their fit is yet to come.
 * @property {(state: State) => string[]} [inputs] The columns that a new row needs.
 * @property {(state: State) => string[]} [optional] Those that it may have too.
 * @property {(state: State) => string[]} [predictors] On a page that could take every column, so that it names the rest.
 * @property {(state: State) => boolean} [selects] Whether the fit may drop some inputs, which a file then need not have.
 * @property {boolean} [saves] Whether its fit can be saved as a model. By default, if it has `inputs`.
 * @property {(state: State, signal: AbortSignal) => Promise<boolean>} [crowded] Whether it belongs on the Groups page.
 * @property {(state: State) => State | false} [needs] Settings without which it cannot take the family.
 * @property {(state: State) => void} [follow] A redraw in mid-gesture, from what is in hand.
 * @property {(state: State, signal: AbortSignal) => Promise<void>} [sketch] One that needs a request.
 */

const main = find("#workspace");

/** @param {string} page */
const drawsCurves = (page) => ["curve", "groups"].includes(page);

/** For a response of classes or of times on a page that cannot fit one. @param {string} home @param {State} state */
const elsewhere = (home, state) =>
  message(
    "message",
    "status",
    isCensored(state) ? "Not for a time to an event" : "Not for classes",
    isCensored(state)
      ? "This page cannot allow for censoring. Choose another family, or "
      : `This page cannot fit the classes of ${state.y}. Choose another response, or `,
    el("a", { href: address(home, carried(state)) }, `open the ${capitalised(home)} page`),
    ".",
  );

/**
 * @template {Reply} Result
 * @param {Page<Result>} page @param {Dataset} dataset @param {Store} store
 * @param {unknown} unfit Why the table has no first fit, if it has none.
 * @param {string | undefined} guessed The `x` that the page filled in, if it did.
 * @param {Suggestion | undefined} first The table's first fit.
 */
function connect(page, dataset, store, unfit, guessed, first) {
  /** The control behind the next change, and that behind the one being fitted. @type {(HTMLElement | undefined)[]} */
  let [touched, cause] = [];
  /** Whether the response is new, and its family yet to be picked. */
  let unpicked = false;
  const noise = noiseSection(dataset, Boolean(page.banded));
  const show = buildForm(
    find("#controls"),
    [...page.sections.toSpliced(2, 0, followUpSection(dataset), rowsSection(dataset, store)), noise.section],
    (changes, control) => {
      touched = control;
      if ("family" in changes) unpicked = changes.y ? changes.y !== store.state.y : isCensored(changes);
      store.set({ ...changes, ...besideFamily(dataset, store.state, changes) });
    },
  );
  const latest = new Latest((error) => {
    noise.clear();
    blame(error, cause, store);
  });
  const { sketch, inputs, optional, read = (/** @type {Result} */ reply) => reply } = page;
  const story = storyCard(page, dataset, store);
  const likely = likelyLine(first);
  find("#story .opening").after(likely.node);
  const scores = inputs && heldOutCard(page.request);
  const predictions =
    inputs && predictionsCard(dataset, store, { request: page.request, inputs, optional, selects: page.selects, read });
  /** Enough for Back and a pinned fit. @type {Cache<Result>} */
  const fits = new Cache(6);

  /** @param {State} state @param {AbortSignal} signal */
  async function fit(state, signal) {
    await page.prepare?.(state, signal);
    const call = page.request(state);
    return fits.get(
      call,
      async () => read(/** @type {never} */ (await compute(call.route, { ...call.body, figures: true }, signal))),
      signal,
    );
  }

  /** A pinned fit that fails must not take the page's own with it. @param {State} state @param {AbortSignal} signal */
  async function pinnedTo({ pin }, signal) {
    if (!pin) return undefined;
    const state = stateOf(pin);
    try {
      if (await page.crowded?.(state, signal)) throw new Error("It has too many groups for this page.");
      return { state, result: await fit(state, signal) };
    } catch (error) {
      return { state, error };
    }
  }

  /** Completes the last change, with no step in the history. @param {State} changes */
  function amend(changes) {
    touched = cause;
    store.replace(changes);
    store.onChange(store.state, false);
  }

  /** A list that was guessed for another response may hold other outcomes, so a time to an event gets its own.
   * @param {State} state
   */
  async function predictorsFor(state) {
    const stale = state.x === (drawsCurves(store.page) ? state.y : guessed);
    if (!stale || !isCensored(state)) return {};
    return page.defaults(state, await suggestionFor(dataset.id, wishOf(store.page, state)).catch(() => undefined));
  }

  /** As if the family had been chosen. */
  function allowForCensoring() {
    [touched, unpicked] = [find("#field-family").parentElement ?? undefined, true];
    store.set({ family: capabilities.times_family, df: "", rule: "", value: "" });
    find("#field-family").focus({ preventScroll: true });
  }

  /** @param {Result} result @returns {(notice: Caution) => Node | undefined} */
  const remedies = (result) => (notice) =>
    notice.code === "censoring-ignored"
      ? button("Fit a Cox model", allowForCensoring, "forward")
      : page.remedy?.(notice, result);

  rememberZooms(store, (state) => [state.y, familyOf(state).scale, state.offset || "", state.by || "", whereOf(state)]);
  store.onChange = (state, draft) => {
    scores?.lapse(state);
    if (draft) {
      story.lapse();
      page.follow?.(state);
      return sketch && latest.queue((signal) => sketch(state, signal));
    }
    [cause, touched] = [touched, undefined];
    show(state);
    page.lapse?.();
    rememberFit(store.page, state);
    linkTabs(state);
    linkQuestions(store.page, state);
    working(store.undoable);
    latest.run(async (signal) => {
      if (unfit && !state.y) throw unfit;
      if (unpicked) {
        const changes = await pickFamily(state);
        const predictors = await predictorsFor({ ...state, ...changes });
        signal.throwIfAborted();
        unpicked = false;
        return amend({ ...changes, ...predictors });
      }
      const home = homeOf(store.page, state);
      if (home && cause) return location.replace(address(home, carried(state)));
      if (home) return settle("failed", [elsewhere(home, state)]);
      const needed = page.needs?.(state);
      if (needed) return amend(needed);
      if (lacksEvent(state)) {
        const guess = await guessEvent(dataset, state);
        signal.throwIfAborted();
        return guess.sure ? amend({ event: guess.likeliest }) : settle("failed", [eventQuestion(guess, store)]);
      }
      if (await page.crowded?.(state, signal)) {
        signal.throwIfAborted();
        // Otherwise this page's tab would lead straight back to the Groups page.
        rememberFit(store.page, { ...state, by: "" });
        return location.replace(address("groups", { ...state, pin: "" }));
      }
      const began = performance.now();
      const result = await fit(state, signal);
      const waited = performance.now() - began;
      await describeKept(dataset, state, signal);
      const pinned = await pinnedTo(state, signal);
      await released();
      signal.throwIfAborted();
      settle("ready", warningMessages(result.warnings, remedies(result)));
      noise.report(noisesOf(result), state);
      story.show(result, state, pinned);
      likely.show(page.request(state));
      document
        .querySelector("#numbers")
        ?.replaceChildren(stats([...new Map([...page.numbers(result, state), ...parameterNumbers(result)])]));
      reportLevels(result, state);
      page.render(result, state, pinned?.result === result ? undefined : pinned?.result);
      predictions?.show(state, result);
      scores?.show(state, result, waited);
    });
  };
}

/** What a first fit on this page must keep to.
 * @param {string} page @param {State} state
 */
function wishOf(page, { y, family }) {
  const curved = drawsCurves(page);
  if (isCensored({ family })) return { y, family, method: curved || page === "additive" ? undefined : "path" };
  return { y, method: curved ? "smoothing-spline" : "path" };
}

/** @template {Reply} Result @param {(dataset: Dataset, store: Store) => Page<Result>} create */
export async function openWorkspace(create) {
  const store = new Store(main.dataset.page ?? "");
  const { data, question, likely } = store.state;
  if (!data) return location.replace(`${ROOT}/`);
  announceCompiling();
  working(false);
  try {
    const opening = suggestionFor(data);
    /** @type {[Dataset, Suggestion | undefined, unknown]} */
    const [dataset, own] = await Promise.all([
      get(datasetRoute(data)),
      opening.catch(() => undefined),
      loadCapabilities(),
    ]);
    markIdentifiers(dataset, own?.identifiers ?? []);
    noteSubject(own);
    document.title = `${dataset.name} · ${document.title}`;
    find("#dataset-name").textContent = dataset.name;
    const reread = readingBesideFit(dataset, store);
    linkTabs(store.state);
    linkQuestions(store.page, store.state);
    if (question) store.state = await answerTo(dataset, store.state);
    const { x, y } = store.state;
    const wanted = y
      ? !x && suggestionFor(data, wishOf(store.page, store.state))
      : opening.then((found) => likelyFits(found)[Number(likely)] ?? found);
    const [guess] = await Promise.allSettled([wanted || undefined]);
    const [suggestion, unfit] = guess.status === "fulfilled" ? [guess.value] : [undefined, guess.reason];
    // No link leads to the other pages without a response, unless the user asked for that page.
    const misplaced = suggestion && ["curve", "path"].includes(store.page) && pageOf(suggestion) !== store.page;
    if (!y && misplaced) return location.replace(addressOf(suggestion));
    const page = create(dataset, store);
    find("#side").append(preview(dataset, reread));
    const picked = suggestion && pickedBy(suggestion, !y);
    const response = y ? {} : { y: suggestion?.request.y, ...picked };
    const first = x ? {} : page.defaults({ ...response, ...store.state }, suggestion);
    connect(page, dataset, store, unfit, first.x, own);
    store.replace({ likely: "" });
    store.start({ data, ...response, ...first });
  } catch (error) {
    settle("failed", [errorMessage(question ? "No answer from this table" : "Cannot open this dataset", error)]);
  }
}
