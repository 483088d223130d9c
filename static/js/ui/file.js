import { button, el } from "../lib/dom.js";

/** A button that asks for a file, and its hidden input.
 * @param {string} text @param {string} id @param {(file: File) => void} onChoose
 */
export function fileButton(text, id, onChoose, accept = "") {
  const input = el("input", { id, type: "file", hidden: true, accept });
  input.onchange = () => {
    const [chosen] = input.files ?? [];
    // Otherwise choosing the same file again, once mended, would not count as a change.
    input.value = "";
    if (chosen) onChoose(chosen);
  };
  return [button(text, () => input.click(), ""), input];
}
