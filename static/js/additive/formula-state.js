// From the fields that a formula stands for to the page's settings.
import { pickFamily } from "../family/choice.js";
import { isCensored, NO_FOLLOW_UP, withStrata } from "../family/follow-up.js";
import { columnOf } from "../lib/columns.js";
import { withResponse } from "../response.js";
import { termsOf } from "./terms.js";

/** @param {State} state @param {FormulaFields} fields @returns {State} */
function followUp(state, { y, family, status, event, start, strata }) {
  const same = isCensored(state) && status === state.status;
  return {
    ...(same && y === state.y ? {} : NO_FOLLOW_UP),
    ...withStrata(strata ?? []),
    family: family ?? "",
    status: status ?? "",
    start: start ?? "",
    event: String(event ?? ""),
    levels: "",
  };
}

/** A formula seldom names a family. The one in hand stays while the response does, and a new response gets its own.
 * @param {Dataset} dataset @param {State} state @param {FormulaFields} fields @returns {Promise<State>}
 */
async function familyFor(dataset, state, fields) {
  const { y, family, event } = fields;
  if (fields.status) return followUp(state, fields);
  if (family) return { ...NO_FOLLOW_UP, family, event: String(event ?? ""), levels: "" };
  if (y === state.y && !isCensored(state) && !state.trials) return {};
  const plain = { ...NO_FOLLOW_UP, ...withResponse(dataset, y) };
  const picked = await pickFamily({ ...state, ...plain });
  return isCensored(picked) ? plain : { ...plain, ...picked };
}

/** @param {Dataset} dataset @param {{state: State}} store @param {FormulaFields} fields @returns {Promise<State>} */
export async function changesFor(dataset, { state }, fields) {
  if (!columnOf(dataset, fields.y))
    throw new Error(
      `This page needs a column as its response, not ${fields.y}. Add that to the file, or fit it in Python.`,
    );
  if (fields.strata && !fields.status) throw new Error("strata() belongs to a Cox model, whose response is Surv().");
  const changes = {
    ...(await familyFor(dataset, state, fields)),
    y: fields.y,
    x: JSON.stringify(fields.x),
    offset: fields.offset ?? "",
    log_offset: fields.log_offset ? "yes" : "",
    trials: fields.trials ?? fields.failures ?? "",
    failures: fields.failures ? "yes" : "",
  };
  if (termsOf({ ...state, ...changes }).length < fields.x.length)
    throw new Error("This page cannot hold a term that uses the time, status, start or strata. Take that term out.");
  return changes;
}
