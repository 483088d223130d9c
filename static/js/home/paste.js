// Cells from a spreadsheet, which puts them on the clipboard as tab-separated text.
import { find } from "../lib/dom.js";

/** @param {string} text */
const asFile = (text) => new File([text], "Pasted cells");

/** @param {(files: File[], options?: State) => void} send */
export function acceptPastes(send) {
  const area = /** @type {HTMLTextAreaElement} */ (find("#cells"));
  find("#paste").onsubmit = (event) => {
    event.preventDefault();
    send([asFile(area.value)]);
  };
  document.addEventListener("paste", (event) => {
    const { target, clipboardData } = event;
    const typing = target instanceof Element && target.matches("textarea, input[type=text]");
    if (!clipboardData || typing || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    // A spreadsheet adds a picture of the cells, and a file manager adds the file's name as text.
    const files = [...clipboardData.files].filter(({ type }) => !type.startsWith("image/"));
    const text = clipboardData.getData("text/plain");
    if (files.length || !text.trim()) return send(files);
    // A single column has no tab to show its delimiter, and would be split at its decimal commas.
    const oneColumn = !text.includes("\t") && /<table/i.test(clipboardData.getData("text/html"));
    send([asFile(text)], oneColumn ? { delimiter: "\t" } : {});
  });
}
