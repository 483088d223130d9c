// Whether a dataset's page is busy, ready or failed.
import { find } from "../lib/dom.js";

/** @param {"ready" | "failed"} status @param {HTMLElement[]} messages */
export function settle(status, messages) {
  const main = find("#workspace");
  main.dataset.status = status;
  main.ariaBusy = "false";
  find("#messages").replaceChildren(...messages);
}
