// The top of the page: where the table stands, and the ways on to a fit.
import { find } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { asking } from "../lib/questions.js";
import { description, isUndecided, unitOf } from "../lib/reading.js";
import { address, stateOf } from "../lib/store.js";
import { pageOf, suggestionFor } from "../lib/suggestion.js";
import { lastFit, linkTabs, rememberFit } from "../lib/tabs.js";
import { carriedOver } from "../reading/carry.js";
import { differences } from "../reading/differences.js";

/** The fit that the user left is there to return to in a new reading too. @param {Dataset} from @param {Dataset} to */
export function carryFit(from, to) {
  const last = lastFit(from.id);
  const state = last && carriedOver(last.page, last.state, from, to);
  if (last && state) rememberFit(last.page, state);
}

/** Finds the fit that the user left, or else the suggested one, and returns the function that links to it.
 * Without either, the curve page says why there is no fit.
 * @param {Dataset} dataset
 */
export async function linkFits(dataset) {
  const data = dataset.id;
  const last = lastFit(data);
  const suggestion = last ? undefined : await suggestionFor(data).catch(() => undefined);
  return () => {
    linkTabs(last?.state ?? { data, y: suggestion?.request.y, family: suggestion?.request.family });
    const page = last?.page ?? (suggestion ? pageOf(suggestion) : "curve");
    const { question } = stateOf(location.search);
    find("#continue").setAttribute(
      "href",
      question ? asking(question, { data }) : address(page, last?.state ?? { data }),
    );
  };
}

/** @param {Dataset} dataset */
export function showLead(dataset) {
  const open = dataset.columns.filter(isUndecided).length;
  document.title = `${dataset.name} · Table · Batten`;
  find("#dataset-name").textContent = dataset.name;
  find("#verdict").textContent = open
    ? `${counted(open, "column")} cannot be fitted until you decide how to read ${open > 1 ? "them" : "it"}`
    : "The table is read";
  // The description has the encoding and the delimiter already.
  const set = differences({ ...dataset.options, encoding: null, delimiter: null }, unitOf(dataset));
  find("#description").textContent = [description(dataset), ...set].join(" · ");
}
