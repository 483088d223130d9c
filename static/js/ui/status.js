// Whether a dataset's page is busy, ready or failed.
import { detailOf } from "../lib/api.js";
import { button, el, find } from "../lib/dom.js";
import { errorMessage } from "./messages.js";

let clock = 0;

const undo = () => button("Undo the change", () => history.back());

function clear() {
  clearInterval(clock);
  find("#working").replaceChildren();
  for (const node of document.querySelectorAll(".blame")) node.remove();
  for (const node of document.querySelectorAll("[aria-invalid]")) node.ariaInvalid = null;
}

/** After a second, the page counts the time. @param {boolean} undoable */
export function working(undoable) {
  clear();
  find("#workspace").ariaBusy = "true";
  const [start, elapsed] = [performance.now(), el("span", { ariaHidden: "true" })];
  clock = setInterval(() => {
    if (!elapsed.isConnected)
      find("#working").append(el("progress", { ariaLabel: "Fitting" }), "Fitting", elapsed, undoable ? undo() : "");
    elapsed.textContent = `${Math.round((performance.now() - start) / 1000)} s`;
  }, 1000);
}

/** @param {"ready" | "failed"} status @param {HTMLElement[]} messages */
export function settle(status, messages) {
  clear();
  const main = find("#workspace");
  main.dataset.status = status;
  main.ariaBusy = "false";
  find("#messages").replaceChildren(...messages);
}

/** Fails the fit, and says why beside the control whose change led to it.
 * @param {unknown} error @param {HTMLElement | undefined} control @param {boolean} undoable
 */
export function blame(error, control, undoable) {
  const detail = detailOf(error).replace(
    /^No row meets 'where\[(\d+)]'/,
    (_, i) => `No row passes filter ${Number(i) + 1} under Rows`,
  );
  const message = errorMessage("No fit", detail);
  settle("failed", [message, ...(undoable ? [el("p", {}, undo())] : [])]);
  if (!control?.checkVisibility()) return message.scrollIntoView({ block: "nearest" });
  const note = control.appendChild(el("p", { className: "blame" }, detail));
  const inputs = control.querySelectorAll("input, select");
  if (inputs.length === 1) inputs[0].ariaInvalid = "true";
  note.scrollIntoView({ block: "nearest" });
}
