// A fit's settings, for another reading of the same file.
import { queryOf, stateOf } from "../lib/store.js";

const COLUMN_SETTINGS = ["y", "x", "by", "weights", "trials", "offset", "subject", "series", "fold", "along"];
/** On these, `x` counts the columns and does not name them. */
const COUNTING = ["path", "subset", "adaptive", "compare"];

/** Columns are also named within the JSON of filters, terms and typed rows.
 * @param {string} text @param {Map<string, string>} names
 */
function renamedWithin(text, names) {
  /** @param {string} quoted */
  const renamed = (quoted) => JSON.stringify(names.get(JSON.parse(quoted)) ?? JSON.parse(quoted));
  try {
    return typeof JSON.parse(text) === "object" ? text.replace(/"(?:[^"\\]|\\.)*"/g, renamed) : text;
  } catch {
    return text;
  }
}

/** @param {string} page @param {State} state @param {Map<string, string>} names @param {string} data @returns {State} */
function renamed(page, state, names, data) {
  /** @param {string} key @param {string} value */
  function setting(key, value) {
    if (key === "pin") return value && queryOf(renamed(page, stateOf(value), names, data));
    const isColumn = COLUMN_SETTINGS.includes(key) && !(key === "x" && COUNTING.includes(page));
    return (isColumn && names.get(value)) || renamedWithin(value, names);
  }
  return { ...Object.fromEntries(Object.entries(state).map(([key, value = ""]) => [key, setting(key, value)])), data };
}

/** Another header or encoding renames the columns, and the settings follow them.
 * Nothing, if there was no fit or it is another table.
 * @param {string} page @param {State} state @param {Dataset} from @param {Dataset} to
 */
export function carriedOver(page, state, from, to) {
  const changed = from.columns.flatMap(({ name }, i) => (name === to.columns[i]?.name ? [] : i));
  const sameTable = from.format.sheet === to.format.sheet && from.column_count === to.column_count;
  if (!state.y || (changed.length && !sameTable)) return undefined;
  return renamed(page, state, new Map(changed.map((i) => [from.columns[i].name, to.columns[i].name])), to.id);
}
