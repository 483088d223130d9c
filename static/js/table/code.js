// The library reads a file only to fit it, so this page's Python is the first fit of its reading.
import { asLibrary } from "../export/library.js";
import { div, footnote } from "../lib/dom.js";
import { suggestionFor } from "../lib/suggestion.js";
import { copyable, sourceNote } from "../story/drawer.js";

/** @param {Dataset} dataset */
async function parts(dataset) {
  const first = await suggestionFor(dataset.id).catch(() => undefined);
  if (!first) return [footnote("This table has no first fit to write as code.")];
  const call = { route: `fits/${first.method}`, body: first.request };
  return [sourceNote(dataset), copyable(asLibrary(dataset, call, call), "pre", "A first fit, as code")];
}

/** It fills when the server has suggested one. @param {Dataset} dataset */
export function firstFitCode(dataset) {
  const node = div("messages");
  parts(dataset).then((found) => node.append(...found));
  return node;
}
