// The curve page gets every group's whole fit, which is too much to send or to draw for very many.
import { requestOf } from "../groups/request.js";
import { Cache } from "../lib/cache.js";
import { columnOf } from "../lib/columns.js";
import { compute } from "../lib/jobs.js";
import { whereOf } from "../rows/where.js";

const MOST_GROUPS = 100;

/** Returns the test of whether a state has too many groups. @param {Dataset} dataset */
export function crowdTest(dataset) {
  /** @type {Cache<number>} */
  const counts = new Cache();
  /** @param {State} state @param {AbortSignal} signal */
  return async (state, signal) => {
    const column = columnOf(dataset, state.by);
    if (!column || (column.distinct ?? dataset.rows) <= MOST_GROUPS) return false;
    if (column.distinct && !whereOf(state)) return true;
    const { route, body } = requestOf(dataset, state);
    const count = async () => (await compute(route, body ?? {}, signal)).groups.length;
    return (await counts.get([state.by, state.where], count, signal)) > MOST_GROUPS;
  };
}
