import { upload } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { isUndecided } from "../lib/reading.js";
import { address, stateOf } from "../lib/store.js";
import { addressOf, suggestionFor } from "../lib/suggestion.js";
import { errorMessage } from "../ui/messages.js";
import { acceptPastes } from "./paste.js";
import { answerLink } from "./questions.js";
import { retryForm } from "./retry.js";

const input = /** @type {HTMLInputElement} */ (find("#file"));
const progress = find("#progress");

/** @param {string} name @param {number} share */
function showProgress(name, share) {
  progress.hidden = false;
  find("#progress span").textContent = `${share < 1 ? "Uploading" : "Reading"} ${name}…`;
  if (share < 1) find("progress").setAttribute("value", String(share));
  else find("progress").removeAttribute("value");
}

/** A fit would silently lack any column that awaits a decision, so those come first. @param {Dataset} dataset */
async function firstPage({ id, columns }) {
  if (columns.some(isUndecided)) return address("table", { data: id, question: stateOf(location.search).question });
  // Without a suggestion the curve page still shows the table, and says why there is no fit.
  return answerLink(id) ?? suggestionFor(id).then(addressOf, () => address("curve", { data: id }));
}

/** @param {ArrayLike<File> | null | undefined} files @param {State} [options] */
async function send(files, options = {}) {
  if (!files?.length || !progress.hidden) return;
  const refusal = find("#refusal");
  if (files.length > 1) return refusal.replaceChildren(errorMessage("Too many files", "Drop one at a time."));
  const file = files[0];
  const retried = refusal.contains(document.activeElement);
  refusal.replaceChildren();
  showProgress(file.name, 0);
  try {
    const page = await firstPage(await upload(file, options, (share) => showProgress(file.name, share)));
    // Back would bring the pasted cells with it.
    /** @type {HTMLFormElement} */ (find("#paste")).reset();
    location.assign(page);
  } catch (error) {
    const retry = retryForm(file, error, options, (changed) => send([file], changed));
    refusal.replaceChildren(errorMessage(`Cannot read ${file.name}`, error), retry);
    // The button that was pressed has gone with the last refusal.
    if (retried) refusal.querySelector("button")?.focus();
  }
  progress.hidden = true;
  // Otherwise choosing the same file again, once mended, would not count as a change.
  input.value = "";
}

export function acceptUploads() {
  const zone = find("#drop");
  input.onchange = () => send(input.files);
  acceptPastes(send);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    if (event.target === find("#cells") && !event.dataTransfer?.files.length) return;
    event.preventDefault();
    zone.classList.remove("over");
    send(event.dataTransfer?.files);
  });
}
