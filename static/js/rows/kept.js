// The columns as they are in the rows that the filter keeps. A default value must come from those.
import { datasetRoute } from "../lib/api.js";
import { Cache } from "../lib/cache.js";
import { compute } from "../lib/jobs.js";
import { whereOf } from "./where.js";

/** @type {Cache<Column[]>} */
const replies = new Cache(6);
/** @type {{filter: string, dataset: Dataset} | undefined} */
let known;

/** @param {State} state */
const filterOf = (state) => JSON.stringify(whereOf(state) ?? []);

/** Fetches what `kept` needs. If that fails, the fit still stands, with the whole table's defaults.
 * @param {Dataset} dataset @param {State} state @param {AbortSignal} signal
 */
export async function describeKept(dataset, state, signal) {
  const where = whereOf(state);
  if (!where) return;
  const ask = async () => (await compute(`${datasetRoute(dataset.id)}/columns`, { where }, signal)).columns;
  const own = await replies.get(where, ask, signal).catch(() => []);
  signal.throwIfAborted();
  const columns = dataset.columns.map((column, i) => (own[i]?.distinct === 0 ? column : { ...column, ...own[i] }));
  known = { filter: filterOf(state), dataset: { ...dataset, columns } };
}

/** @param {Dataset} dataset @param {State} state */
export const kept = (dataset, state) => (known?.filter === filterOf(state) ? known.dataset : dataset);
