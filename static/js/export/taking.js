// Whatever is taken from a page is of its present settings, so it waits for their results.
import { button } from "../lib/dom.js";
import { released, single } from "../lib/pressing.js";
import { errorMessage } from "../ui/messages.js";

const OF_THE_FIT = "#workspace, #story, #formula-editor";
const UNSEEN = "[hidden], .fold:not([open])";

/** Without a trigger, anything on show counts. @param {Element | undefined} trigger */
const isAwaited = (trigger) =>
  [...document.querySelectorAll(":is(#workspace, #workspace :not(button, form))[aria-busy=true]")].some(
    (node) => !node.closest(UNSEEN) && (!trigger || node.matches(OF_THE_FIT) || node.contains(trigger)),
  );

const nextChange = () =>
  new Promise((resolve) => {
    const observer = new MutationObserver(() => resolve(observer.disconnect()));
    observer.observe(document.body, { subtree: true, attributeFilter: ["aria-busy", "hidden", "open"] });
  });

/** Waits for the fit and for the trigger's card, or with no trigger for every card. Throws if there is then no fit.
 * @param {Element} [trigger]
 */
export async function upToDate(trigger) {
  await released();
  const failed = () => document.querySelector("#workspace[aria-busy=false][data-status=failed]");
  while (!failed() && isAwaited(trigger)) await nextChange();
  // What was put off for a press is drawn first.
  await released();
  if (failed()) throw new Error("These settings have no fit.");
  if (document.querySelector("#formula-mistake:not(:empty)"))
    throw new Error("The formula has a mistake. Mend it, or press Escape in it to take it back.");
}

/** It stands under the trigger, unless a failure has hidden that. @param {HTMLElement} trigger @param {HTMLElement} reason */
export function refuse(trigger, reason) {
  reason.classList.add("untaken");
  if (trigger.checkVisibility()) trigger.parentElement?.after(reason);
  else document.querySelector("#messages")?.append(reason);
}

export function clearRefusal() {
  document.querySelector(".untaken")?.remove();
}

/** Runs one at a time. @param {HTMLElement} trigger @param {string} failure The title of one. @param {() => Promise<void>} work */
export async function take(trigger, failure, work) {
  if (trigger.ariaBusy) return;
  clearRefusal();
  trigger.ariaBusy = "true";
  await work().catch((error) => refuse(trigger, errorMessage(failure, error)));
  trigger.ariaBusy = null;
}

/** @type {Map<string, {node: HTMLButtonElement, save: () => void}>} */
const downloads = new Map();

/** A card that is drawn again gets the same button back, so a click that awaits the new result saves that one.
 * @param {string} text No other download's. @param {() => void} save @param {string} [kind]
 */
export function downloadButton(text, save, kind = "") {
  async function download() {
    await upToDate(node);
    if (!node.isConnected || node.closest("[hidden]")) throw new Error("The new result has no such table.");
    downloads.get(text)?.save();
  }
  const node =
    downloads.get(text)?.node ??
    button(
      text,
      single(() => take(node, "No download", download)),
      kind,
    );
  downloads.set(text, { node, save });
  return node;
}
