// A row of buttons, each of which opens its own text or list below it.

import { asCurl, asPython } from "../export/code.js";
import { asLibrary, exampleFile, fileName } from "../export/library.js";
import { take, upToDate } from "../export/taking.js";
import { datasetRoute, urlOf } from "../lib/api.js";
import { button, div, el, footnote } from "../lib/dom.js";
import { released } from "../lib/pressing.js";

/** The requests behind what the page shows, by what each is for. The first is the page's own. @type {Map<string, Call>} */
const calls = new Map();

/** @param {string} name @param {Call | undefined} call None withdraws it. */
export function declareCall(name, call) {
  if (call) calls.set(name, call);
  else calls.delete(name);
  dispatchEvent(new Event("calls"));
}

export const declaredCalls = () => [...calls];

/** By their labels. They outlast a new result, which a click on Copy may be waiting for. @type {Map<string, HTMLElement>} */
const copyables = new Map();

/** @param {"p" | "pre"} tag @param {string} label */
function emptyCopyable(tag, label) {
  const block = el(tag, { className: "copy", tabIndex: 0, role: "region", ariaLabel: label });
  const trigger = button("Copy", () => take(trigger, "Not copied", copy), "");
  async function copy() {
    await upToDate(tag === "p" ? trigger : undefined);
    if (!block.isConnected) throw new Error("The text was closed or withdrawn before it was ready.");
    getSelection()?.selectAllChildren(block);
    // Browsers lend their clipboard only to pages on HTTPS or this machine.
    const written = navigator.clipboard?.writeText(block.textContent ?? "") ?? Promise.reject();
    trigger.textContent = await written.then(
      () => "Copied",
      () => "Press Ctrl+C",
    );
  }
  return div("copyable", block, trigger);
}

/** @param {string} text @param {"p" | "pre"} tag @param {string} label No other block's that is on show. */
export function copyable(text, tag, label) {
  const node = copyables.get(label) ?? emptyCopyable(tag, label);
  copyables.set(label, node);
  const [block, trigger] = node.children;
  if (block.textContent !== text || !node.isConnected) [block.textContent, trigger.textContent] = [text, "Copy"];
  return node;
}

/** @param {(call: Call) => string} write */
const code = (write) => () =>
  [...calls].flatMap(([name, call]) => [
    calls.size > 1 ? el("h3", {}, name) : "",
    copyable(write(call), "pre", `${name}, as code`),
  ]);

/** @typedef {[name: string, content: () => (Node | string)[]]} Leaf */
/** @type {Leaf} */
export const CURL = ["curl", code(asCurl)];
/** Both call the server. @type {Leaf[]} */
export const CODE = [CURL, ["Python", code(asPython)]];

/** Where the library's code finds its rows. @param {Dataset} dataset */
export function sourceNote(dataset) {
  if (dataset.imported) return footnote("An imported table lives on the server, so this code fits it there.");
  if (exampleFile(dataset)) return footnote("This needs no server. The example’s file comes with Batten.");
  const name = fileName(dataset);
  const link = el("a", { href: urlOf(`${datasetRoute(dataset.id)}/file`), download: name }, `Download ${name}`);
  return footnote("This needs no server. Run it in the folder that holds your file, or Batten’s copy: ", link, ".");
}

/** For a page that fits, whose Python is the library's. @param {Dataset} dataset @returns {Leaf[]} */
export function fitCode(dataset) {
  const blocks = code((call) =>
    asLibrary(dataset, call, call === calls.get("The pinned fit") ? call : (calls.get("The fit") ?? call)),
  );
  return [CURL, ["Python", () => [sourceNote(dataset), ...blocks()]]];
}

/** @param {Leaf[]} leaves @param {Node[]} [more] Further buttons for the row. @param {number} [open] The leaf to start with. */
export function drawer(leaves, more = [], open = -1) {
  const pane = el("div", { id: "drawer", hidden: true });
  const buttons = leaves.map(([name], i) =>
    button(
      name,
      () => {
        open = open === i ? -1 : i;
        refresh();
        pane.querySelector("input")?.select();
      },
      "",
    ),
  );
  function refresh() {
    for (const [i, one] of buttons.entries()) one.ariaExpanded = String(i === open);
    pane.hidden = open < 0;
    const focused = document.activeElement;
    pane.replaceChildren(...(leaves[open]?.[1]() ?? []));
    if (focused instanceof HTMLElement && pane.contains(focused)) focused.focus({ preventScroll: true });
  }
  addEventListener("calls", async () => {
    await released();
    if (CODE.some(([name]) => name === leaves[open]?.[0])) refresh();
  });
  refresh();
  return { nodes: [div("tools", ...buttons, ...more), pane], refresh };
}
