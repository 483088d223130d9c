// The dialog that renames a dataset.
import { datasetRoute, patch } from "../lib/api.js";
import { button, div, el } from "../lib/dom.js";
import { errorMessage } from "./messages.js";

/** @param {{id: string, name: string}} dataset @returns {Promise<Dataset | undefined>} Nothing, if the name stays. */
export function renameInDialog({ id, name }) {
  const input = el("input", { className: "input", value: name, required: true, maxLength: 255, pattern: ".*\\S.*" });
  const refusal = div("messages");
  const cancel = button("Cancel", () => dialog.close(), "");
  const form = el(
    "form",
    {},
    el("h2", {}, "Rename this dataset"),
    el("label", { className: "field" }, el("span", { className: "name" }, "Name"), input, refusal),
    div("actions", cancel, el("button", { className: "button forward" }, "Rename")),
  );
  const dialog = document.body.appendChild(el("dialog", { className: "card", ariaLabel: "Rename this dataset" }, form));
  /** @type {Dataset | undefined} */
  let renamed;
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      renamed = await patch(datasetRoute(id), { name: input.value.trim() });
      dialog.close();
    } catch (error) {
      refusal.replaceChildren(errorMessage("Not renamed", error));
    }
  };
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(renamed);
    };
  });
}
