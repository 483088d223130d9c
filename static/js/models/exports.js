// A model as files that work without Batten.
import { saveAs, slug } from "../export/save.js";
import { exchange, modelRoute } from "../lib/api.js";
import { button, div, el, footnote } from "../lib/dom.js";
import { joined, prose } from "../lib/format.js";
import { errorMessage } from "../ui/messages.js";

/** @typedef {[label: string, query: {format: ModelDescription["formats"][number], dialect?: string}]} Export */
/** @type {Export[]} */
const EXPORTS = [
  ["JSON", { format: "json" }],
  ["Python module", { format: "python" }],
  ["JavaScript module", { format: "javascript" }],
  ["PostgreSQL", { format: "sql", dialect: "postgresql" }],
  ["SQLite", { format: "sql", dialect: "sqlite" }],
  ["Excel", { format: "xlsx" }],
];

/** @param {Response} reply */
function filenameOf({ headers }) {
  const header = headers.get("Content-Disposition") ?? "";
  const encoded = /filename\*=utf-8''([^;]+)/i.exec(header)?.[1];
  return encoded ? decodeURIComponent(encoded) : /filename="?([^";]+)/i.exec(header)?.[1];
}

/** @param {ModelDescription} model */
export function exportParts({ id, name, formats }) {
  const messages = div("messages");

  /** Fetched, and not linked to, so that a refusal is shown in place. @param {Export} kind */
  function offer([label, query]) {
    const trigger = button(label, download, "");
    async function download() {
      trigger.ariaBusy = "true";
      messages.replaceChildren();
      try {
        const reply = await exchange(`${modelRoute(id)}/export?${new URLSearchParams(query)}`);
        saveAs(filenameOf(reply) ?? slug(name), await reply.blob());
      } catch (error) {
        messages.replaceChildren(errorMessage("No export", error));
      }
      trigger.ariaBusy = null;
    }
    return trigger;
  }

  const offered = EXPORTS.filter(([, { format }]) => formats.includes(format));
  const lacking = EXPORTS.filter((kind) => !offered.includes(kind)).map(([label]) => label);
  const note = prose(
    "JSON is the whole model, which any Batten can import.",
    offered.length > 1 && "The others predict without Batten.",
    lacking.length && `Not available for this model: ${joined(lacking)}.`,
  );
  const tools = div("tools", ...offered.map(offer));
  return [el("h3", {}, "Export"), tools, footnote(note), messages];
}
