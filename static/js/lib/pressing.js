// Leaving a field changes the fit. If its result were drawn while a button is down, the button would move or be replaced, and
// the click would be lost.

// A release is not always reported: a menu or a dialog may take it.
const LONGEST_MS = 2000;

let press = Promise.resolve();

/** @param {MouseEvent} event */
function hold({ button, target }) {
  if (button || !(target instanceof Element) || !target.closest("button, a, summary, label")) return;
  press = new Promise((resolve) => {
    // The click comes after the release.
    addEventListener("mouseup", () => setTimeout(resolve), { once: true, capture: true });
    setTimeout(resolve, LONGEST_MS);
  });
}
addEventListener("mousedown", hold, true);

/** Resolves once a button that is down has had its click. */
export const released = () => press;

/** For a button that makes something, which a double click must not make twice. @param {() => void} make */
export const single =
  (make) =>
  (/** @type {UIEvent} */ { detail }) => {
    if (detail < 2) make();
  };
