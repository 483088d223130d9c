// What every page that fits a model does: load the dataset, build the form, and turn each state into a result.
/** @import { Dataset, Notice, State, Suggestion } from "./types.js" */
import { datasetRoute, get, ROOT } from "./lib/api.js";
import { find } from "./lib/dom.js";
import { Latest } from "./lib/latest.js";
import { Store } from "./lib/store.js";
import { addressOf, pageOf, suggestionFor } from "./lib/suggestion.js";
import { linkTabs, rememberFit } from "./lib/tabs.js";
import { withResponse } from "./response.js";
import { buildForm } from "./ui/form.js";
import { announceCompiling, errorMessage, warningMessages } from "./ui/messages.js";
import { preview } from "./ui/preview.js";
import { settle } from "./ui/status.js";

/**
 * @template {{warnings: Notice[]}} Result
 * @typedef {object} Page
 * @property {import("./ui/form.js").Section[]} sections
 * @property {(state: State, suggestion: Suggestion | undefined) => State} defaults For a URL that names no `x`.
 * @property {(state: State, signal: AbortSignal) => Promise<Result>} fit
 * @property {(result: Result, state: State) => void} render
 * @property {(state: State, signal: AbortSignal) => Promise<void>} [sketch] A quick redraw in mid-gesture.
 */

const main = find("#workspace");

/** @param {unknown} error */
function fail(error) {
  settle("failed", [errorMessage("No fit", error)]);
  find("#messages").scrollIntoView({ block: "nearest" });
}

/**
 * @template {{warnings: Notice[]}} Result
 * @param {Page<Result>} page @param {Store} store @param {unknown} unfit Why the table has no first fit, if it has none.
 */
function connect(page, store, unfit) {
  const show = buildForm(find("#controls"), page.sections, (changes) => store.set(changes));
  const latest = new Latest(fail);
  const { sketch } = page;
  store.onChange = (state, draft) => {
    if (draft) return sketch && latest.queue((signal) => sketch(state, signal));
    show(state);
    rememberFit(store.page, state);
    linkTabs(state);
    main.ariaBusy = "true";
    latest.run(async (signal) => {
      if (unfit && !state.y) throw unfit;
      const result = await page.fit(state, signal);
      signal.throwIfAborted();
      settle("ready", warningMessages(result.warnings));
      page.render(result, state);
    });
  };
}

/** @template {{warnings: Notice[]}} Result @param {(dataset: Dataset, store: Store) => Page<Result>} create */
export async function openWorkspace(create) {
  const store = new Store(main.dataset.page ?? "");
  const { data, x, y } = store.state;
  if (!data) return location.replace(`${ROOT}/`);
  announceCompiling();
  try {
    /** @type {Dataset} */
    const dataset = await get(datasetRoute(data));
    const [guess] = await Promise.allSettled([x && y ? undefined : suggestionFor(data)]);
    const [suggestion, unfit] = guess.status === "fulfilled" ? [guess.value] : [undefined, guess.reason];
    // No suggestion names the other pages, so whoever is on one has asked for it.
    const elsewhere = suggestion && ["curve", "path"].includes(store.page) && pageOf(suggestion) !== store.page;
    if (!y && elsewhere) return location.replace(addressOf(suggestion));
    document.title = `${dataset.name} · ${document.title}`;
    find("#dataset-name").textContent = dataset.name;
    const page = create(dataset, store);
    find("#side").append(preview(dataset));
    connect(page, store, unfit);
    const response = y ? {} : withResponse(dataset, suggestion?.request.y);
    store.start({ data, ...response, ...(x ? {} : page.defaults({ ...response, ...store.state }, suggestion)) });
  } catch (error) {
    settle("failed", [errorMessage("Cannot open this dataset", error)]);
  }
}
