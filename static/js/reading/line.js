// The one line that says what the reader skipped, assumed or made missing, and opens to a card for each.
/** @import { Action } from "./finding.js" */
/** @import { Reread } from "./options.js" */

import { button, div, el, find } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";
import { single } from "../lib/pressing.js";
import { isUndecided } from "../lib/reading.js";
import { pager } from "../ui/pager.js";
import { changedCells, undecidedColumns } from "./cells.js";
import { faultCodes } from "./faults.js";
import { chosenLines, header, skippedLines } from "./lines.js";
import { encodings, sheets } from "./versions.js";
import { otherWarnings } from "./warnings.js";

const PAGE = 8;
const TOPICS = [undecidedColumns, header, skippedLines, chosenLines, faultCodes, changedCells, otherWarnings];

/** An imported table keeps no file to read again. @param {Dataset} dataset @param {Reread} reread @returns {Action} */
const actions = (dataset, reread) => (text, options, label) => {
  if (dataset.imported) return "";
  const node = button(
    text,
    single(() => reread(options(), (message) => node.closest("section")?.append(message))),
    "",
  );
  node.ariaLabel = label ?? null;
  return node;
};

/** @param {(() => HTMLElement)[]} cards @param {boolean} open @param {string} noun */
function folded(cards, open, noun) {
  const list = div("findings");
  const pages = pager("Findings", PAGE, show);
  const body = el("div", { id: "findings", className: "idle" }, list, pages.node);
  const toggle = Object.assign(
    button("", () => unfold(Boolean(body.hidden))),
    { id: "reading-toggle" },
  );
  toggle.setAttribute("aria-controls", body.id);
  /** @param {number} offset */
  function show(offset) {
    list.replaceChildren(...cards.slice(offset, offset + PAGE).map((build) => build()));
    pages.show(offset, cards.length);
  }
  /** @param {boolean} wanted */
  function unfold(wanted) {
    body.hidden = !wanted;
    Object.assign(toggle, { ariaExpanded: String(wanted), textContent: `${wanted ? "Hide" : "Show"} ${noun}` });
    if (wanted && !list.hasChildNodes()) show(0);
  }
  unfold(open);
  return [toggle, body];
}

/** Fills `#reading`, which a clean file leaves hidden. @param {Dataset} dataset @param {Reread} reread @param {boolean} open */
export function showReading(dataset, reread, open) {
  const action = actions(dataset, reread);
  const topics = TOPICS.flatMap((told) => told(dataset, action));
  const switches = [...sheets(dataset, action), ...encodings(dataset, action)];
  const cards = [...topics, ...switches].flatMap(({ cards }) => cards);
  const [toggle = "", body = ""] = cards.length ? folded(cards, open, topics.length ? "details" : "the rest") : [];
  const words = topics.length ? el("span", {}, `${capitalised(topics.map(({ says }) => says).join("; "))}.`) : "";
  const parts = switches.map(({ node }) => node);
  const said = toggle ? el("p", {}, words, " ", toggle) : "";
  const node = find("#reading");
  node.replaceChildren(div("said", ...(words ? [said, ...parts] : [...parts, said])), body);
  node.hidden = !topics.length && !switches.length;
  node.classList.toggle("undecided", dataset.columns.some(isUndecided));
}
