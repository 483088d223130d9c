// Whether a dataset's page is busy, ready or failed.
import { detailOf, Interruption } from "../lib/api.js";
import { button, div, el, find } from "../lib/dom.js";
import { errorMessage, message } from "./messages.js";
import { undoButton, workingPill } from "./pill.js";

const showWait = workingPill();

function clear() {
  for (const node of document.querySelectorAll(".blame")) node.remove();
  for (const node of document.querySelectorAll("[aria-invalid]")) node.ariaInvalid = null;
}

/** @param {boolean} undoable */
export function working(undoable) {
  clear();
  find("#workspace").ariaBusy = "true";
  document.querySelector("#stopped")?.remove();
  showWait({ started: performance.now(), undoable });
}

/** @param {"ready" | "failed"} status @param {HTMLElement[]} messages */
export function settle(status, messages) {
  clear();
  showWait(undefined);
  const main = find("#workspace");
  main.dataset.status = status;
  main.ariaBusy = "false";
  find("#messages").replaceChildren(...messages);
}

/** Nothing is wrong with the settings, so the same fit is offered again.
 * @param {Interruption} error @param {Store} store
 */
function stopped(error, store) {
  const again = button("Fit again", () => store.set({}), "");
  const why =
    error.code === "cancelled"
      ? message("message", "status", "Cancelled", "The fit was stopped. Fit it again, or change a setting.")
      : errorMessage("No fit", error);
  const ways = div("tools", again, store.undoable ? undoButton("") : "");
  settle("failed", [el("div", { id: "stopped", className: "messages" }, why, ways)]);
  if (error.code === "cancelled") again.focus();
}

/** Fails the fit, and says why beside the control whose change led to it.
 * @param {unknown} error @param {HTMLElement | undefined} control @param {Store} store
 */
export function blame(error, control, store) {
  if (error instanceof Interruption) return stopped(error, store);
  const detail = detailOf(error);
  const refusal = errorMessage("No fit", detail);
  settle("failed", [refusal, ...(store.undoable ? [el("p", {}, undoButton())] : [])]);
  if (!control?.checkVisibility()) return refusal.scrollIntoView({ block: "nearest" });
  const note = control.appendChild(el("p", { className: "blame" }, detail));
  const inputs = control.querySelectorAll("input, select");
  if (inputs.length === 1) inputs[0].ariaInvalid = "true";
  note.scrollIntoView({ block: "nearest" });
}
