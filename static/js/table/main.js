// The page that shows how a file was read. Each change makes a new dataset, and a step in the history.
import { datasetRoute, get, ROOT } from "../lib/api.js";
import { loadCapabilities } from "../lib/capabilities.js";
import { find } from "../lib/dom.js";
import { Latest } from "../lib/latest.js";
import { Store } from "../lib/store.js";
import { showReading } from "../reading/line.js";
import { clearRefusals, readAgain, refusalMessage } from "../reading/options.js";
import { CURL, declareCall, drawer } from "../story/drawer.js";
import { matching } from "../ui/fields.js";
import { errorMessage } from "../ui/messages.js";
import { pager } from "../ui/pager.js";
import { renameInDialog } from "../ui/renaming.js";
import { settle } from "../ui/status.js";
import { firstFitCode } from "./code.js";
import { columnCards } from "./columns.js";
import { carryFit, linkFits, showLead } from "./lead.js";
import { lineAccount } from "./lines.js";
import { rowsCard } from "./rows.js";
import { readingForm } from "./settings.js";

const COLUMNS = 24;

const main = find("#workspace");
const search = /** @type {HTMLInputElement} */ (find("#search"));
const store = new Store("table");
const latest = new Latest((error) => settle("failed", [errorMessage("Cannot open this dataset", error)]));
const pages = pager("Columns", COLUMNS, (offset) => store.set({ column: String(offset + 1) }));
const rows = rowsCard(store, reread);
/** The one on show. @type {Dataset} */
let dataset;
/** @type {(() => void) | undefined} */
let showForm;

/** @type {import("../reading/options.js").Reread} */
function reread(options, refuse, leftOut) {
  clearRefusals();
  main.ariaBusy = "true";
  latest.run(async (signal) => {
    try {
      const next = await readAgain(dataset, options, signal, leftOut);
      carryFit(dataset, next);
      store.set({ data: next.id, ...(next.format.sheet === dataset.format.sheet ? {} : { row: "", column: "" }) });
    } catch (error) {
      signal.throwIfAborted();
      refuse(refusalMessage(error));
      main.ariaBusy = "false";
    }
  });
}

/** Everything is fetched before anything is drawn, so that the page never mixes two readings.
 * @param {State} state @param {AbortSignal} signal
 */
async function show({ data = "", column, row }, signal) {
  /** @type {[Dataset, unknown]} */
  const [next] = await Promise.all([
    data === dataset?.id ? dataset : get(datasetRoute(data), signal),
    loadCapabilities(),
  ]);
  const total = next.columns.length;
  const wanted = Math.min(Math.max(Number(column) || 1, 1), total) - 1;
  const offset = Math.floor(wanted / COLUMNS) * COLUMNS;
  const [{ histograms }, showRows, link] = await Promise.all([
    get(`${datasetRoute(data)}/histograms?column_offset=${offset}&column_limit=${COLUMNS}`, signal),
    rows.load(next, Number(row) || 1, offset, COLUMNS, signal),
    next === dataset ? undefined : linkFits(next),
  ]);
  signal.throwIfAborted();
  const focused = document.activeElement;
  if (next !== dataset) {
    dataset = next;
    link?.();
    showLead(dataset);
    declareCall("The dataset", { route: datasetRoute(data) });
    showReading(dataset, reread, true);
    find("#lines").replaceChildren(...lineAccount(dataset));
  }
  clearRefusals();
  showForm ??= readingForm(() => dataset, reread);
  showForm();
  find("#cards").replaceChildren(...columnCards(dataset, offset, histograms, reread));
  showRows();
  pages.show(offset, total);
  search.hidden = total <= COLUMNS;
  settle("ready", []);
  // The keyboard keeps its place, or starts again from the top if its control has gone.
  if (focused && (!focused.isConnected || focused.closest("[hidden]")))
    (document.getElementById(focused.id) ?? find("#verdict")).focus({ preventScroll: true });
}

function goToColumn() {
  const names = dataset.columns.map(({ name }) => name);
  const text = search.value.trim();
  const index = names.indexOf(names.includes(text) ? text : matching(names, text)[0]);
  search.setCustomValidity(index < 0 ? "No column has that in its name." : "");
  if (search.reportValidity()) store.set({ column: String(index + 1) });
}

find("#request").append(...drawer([CURL, ["Python", () => (dataset ? [firstFitCode(dataset)] : [])]]).nodes);
find("#columns").append(pages.node);
find("#rename").onclick = async () => {
  dataset.name = (await renameInDialog(dataset))?.name ?? dataset.name;
  showLead(dataset);
};
search.oninput = () => search.setCustomValidity("");
search.onkeydown = (event) => void (event.key === "Enter" && goToColumn());
store.onChange = (state) => {
  main.ariaBusy = "true";
  latest.run((signal) => show(state, signal));
};
if (store.state.data) store.start({});
else location.replace(`${ROOT}/`);
