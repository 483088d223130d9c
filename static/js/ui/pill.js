// The pill at the foot of the window, which says what a long wait is for and offers a way out.
import { activities, cancelAll } from "../lib/activity.js";
import { button, el, find } from "../lib/dom.js";

/** @typedef {{started: number, undoable: boolean}} Wait The page's own, which may span several requests. */

const QUIET_MS = 1000;
const WORDS = { refused: "Batten is busy. Trying again", running: "Fitting", queued: "Waiting its turn" };

/** @param {string} [kind] */
export const undoButton = (kind) => button("Undo the change", () => history.back(), kind);

/** Returns the function that starts or ends the page's own wait. */
export function workingPill() {
  /** @type {Wait | undefined} */
  let wait;
  let clock = 0;
  const node = find("#working");
  const bar = el("progress", { ariaLabel: "Progress" });
  // A screen reader would otherwise read out every tick.
  const [words, count] = [el("span"), el("span", { className: "count", ariaHidden: "true" })];
  const [cancel, undo] = [button("Cancel", cancelAll), undoButton()];

  function draw() {
    clearTimeout(clock);
    const all = [...activities];
    const elapsed = performance.now() - Math.min(...[...all, ...(wait ? [wait] : [])].map(({ started }) => started));
    const refused = all.find(({ state }) => state === "refused");
    if (elapsed >= 0) clock = setTimeout(draw, 250);
    if (elapsed < QUIET_MS && !refused) return node.replaceChildren();
    const { state = "running", share = 0 } = refused ?? all[0] ?? {};
    if (share) bar.value = share;
    else bar.removeAttribute("value");
    if (words.textContent !== WORDS[state]) words.textContent = WORDS[state];
    count.textContent = `${share ? `${Math.floor(100 * share)}% · ` : ""}${Math.round(elapsed / 1000)} s`;
    cancel.hidden = !all.some((activity) => activity.cancel);
    undo.hidden = !wait?.undoable;
    if (!bar.isConnected) node.append(bar, words, count, cancel, undo);
  }

  addEventListener("activity", draw);
  return (/** @type {Wait | undefined} */ next) => {
    wait = next;
    draw();
  };
}
