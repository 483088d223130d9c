// The dialog of templates/confirm.html, which asks before something is deleted.
import { find } from "../lib/dom.js";

/** @param {string} name @returns {Promise<boolean>} */
export function confirmed(name) {
  const dialog = /** @type {HTMLDialogElement} */ (find("#confirm"));
  find("#confirm-name").textContent = name;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "delete");
  });
}
