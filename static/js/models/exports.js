// A model as files that work without Batten.
import { saveAs, slug } from "../export/save.js";
import { isCensored } from "../family/follow-up.js";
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

const EXACT = "Export the exact model";
const HOLDS = {
  compact: "An export holds no row of the data. Its curve is within 5% of a standard error of the one here.",
  exact: "The exact model can give its rows away. Treat the file as you would the data.",
};
const HOLDS_TIMES = {
  compact:
    "An export holds no row, and nobody’s time. Its risks are exact at some round times and close between them. A small stratum has none.",
  exact: "The exact model holds the time of every event. Treat the file as you would the data.",
};

/** @param {Response} reply */
function filenameOf({ headers }) {
  const header = headers.get("Content-Disposition") ?? "";
  const encoded = /filename\*=utf-8''([^;]+)/i.exec(header)?.[1];
  return encoded ? decodeURIComponent(encoded) : /filename="?([^";]+)/i.exec(header)?.[1];
}

/** @param {ModelDescription} model */
export function exportParts({ id, name, formats, form, centiles, family }) {
  const words = isCensored({ family }) ? HOLDS_TIMES : HOLDS;
  const messages = div("messages");
  const exact = el("input", { type: "checkbox" });
  const holds = el("p", { className: "note", ariaLive: "polite" }, words.compact);
  exact.onchange = () => {
    holds.replaceChildren(exact.checked ? words.exact : words.compact);
    messages.replaceChildren();
  };

  /** Fetched, and not linked to, so that a refusal is shown in place. @param {Export} kind */
  function offer([label, query]) {
    const trigger = button(label, download, "");
    async function download() {
      trigger.ariaBusy = "true";
      messages.replaceChildren();
      try {
        const asked = new URLSearchParams({ ...query, ...(exact.checked && { exact: "true" }) });
        const reply = await exchange(`${modelRoute(id)}/export?${asked}`);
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
    "Any Batten can import JSON.",
    offered.length > 1 && "The others predict without Batten.",
    centiles && "Only JSON has the centiles.",
    lacking.length && `Not available for this model: ${joined(lacking)}.`,
  );
  const tools = div("tools", ...offered.map(offer));
  const choice = form === "exact" ? [el("label", { className: "check" }, exact, el("span", {}, EXACT))] : [];
  return [el("h3", {}, "Export"), tools, footnote(note), ...choice, holds, messages];
}
