import { upload } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { address } from "../lib/store.js";
import { addressOf, suggestionFor } from "../lib/suggestion.js";
import { errorMessage } from "../ui/messages.js";

const input = /** @type {HTMLInputElement} */ (find("#file"));
const progress = find("#progress");

/** @param {string} name @param {number} share */
function showProgress(name, share) {
  progress.hidden = false;
  find("#progress span").textContent = `${share < 1 ? "Uploading" : "Reading"} ${name}…`;
  if (share < 1) find("progress").setAttribute("value", String(share));
  else find("progress").removeAttribute("value");
}

/** @param {FileList | null | undefined} files */
async function send(files) {
  if (!files?.length || !progress.hidden) return;
  const refusal = find("#refusal");
  if (files.length > 1) return refusal.replaceChildren(errorMessage("Too many files", "Drop one at a time."));
  const file = files[0];
  refusal.replaceChildren();
  showProgress(file.name, 0);
  try {
    const { id } = await upload(file, (share) => showProgress(file.name, share));
    // Without a suggestion the curve page still shows the table, and says why there is no fit.
    location.assign(await suggestionFor(id).then(addressOf, () => address("curve", { data: id })));
  } catch (error) {
    refusal.replaceChildren(errorMessage(`Cannot read ${file.name}`, error));
  }
  progress.hidden = true;
  // Otherwise choosing the same file again, once mended, would not count as a change.
  input.value = "";
}

export function acceptUploads() {
  const zone = find("#drop");
  input.onchange = () => send(input.files);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    send(event.dataTransfer?.files);
  });
}
