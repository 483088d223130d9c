import { button, el } from "../lib/dom.js";
import { number } from "../lib/format.js";

/** Previous and next through a list. It hides itself while one page holds everything.
 * @param {string} noun @param {number} size @param {(offset: number) => void} onMove
 */
export function pager(noun, size, onMove) {
  let current = 0;
  const place = el("span", { className: "note" });
  const previous = button("Previous", () => onMove(Math.max(current - size, 0)));
  const next = button("Next", () => onMove(current + size));
  const node = el("div", { className: "row pager", hidden: true }, place, previous, next);
  /** @param {number} offset @param {number} total */
  function show(offset, total) {
    current = offset;
    node.hidden = total <= size;
    previous.disabled = offset === 0;
    next.disabled = offset + size >= total;
    place.textContent = `${noun} ${number(offset + 1)}–${number(Math.min(offset + size, total))} of ${number(total)}`;
  }
  return { node, show };
}
