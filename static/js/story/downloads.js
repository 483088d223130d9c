// The report of a page, and its fit's tables.
import { saveCsv } from "../export/csv.js";
import { saveReport } from "../export/report.js";
import { refuse, take, upToDate } from "../export/taking.js";
import { button, div, footnote } from "../lib/dom.js";
import { joined, prose } from "../lib/format.js";
import { single } from "../lib/pressing.js";
import { message } from "../ui/messages.js";
import { declaredCalls } from "./drawer.js";

/** @param {Iterable<Element>} cards */
const titlesOf = (cards) => [...new Set([...cards].map((card) => card.querySelector("h2")?.textContent ?? ""))];

const failedCards = () =>
  titlesOf(
    [...document.querySelectorAll("#content .card [role=alert]")].flatMap((alert) =>
      alert.closest("[hidden], .fold:not([open]), #story, #preview, .untaken") ? [] : (alert.closest(".card") ?? []),
    ),
  );

/** Returns the function that gives the drawer's content.
 * @param {Dataset} dataset @param {() => Sheets} sheets
 * @param {() => {model: string, summary: string, methods: string}} words Both are of the fit on show.
 */
export function downloads(dataset, sheets, words) {
  /** They outlast a new fit, which a click may be waiting for. @type {Map<string, HTMLButtonElement>} */
  const buttons = new Map();
  const whole = button(
    "Report (HTML)",
    single(() => report(false)),
    "",
  );

  /** @param {boolean} regardless Of cards that failed. */
  const report = (regardless) =>
    take(whole, "No report", async () => {
      await upToDate();
      const failed = regardless ? [] : failedCards();
      if (failed.length) return refuse(whole, incomplete(failed));
      const { model, ...rest } = words();
      await saveReport(`${dataset.name}: ${model}`, { ...rest, notices: dataset.warnings, calls: declaredCalls() });
    });

  /** @param {string[]} failed */
  function incomplete(failed) {
    const anyway = button("Report the rest", () => report(true), "");
    return message("message error", "alert", "No report", `There is a failure under ${joined(failed)}. `, anyway);
  }

  /** @param {string} name */
  function sheetButton(name) {
    async function download() {
      await upToDate(node);
      const make = sheets()[name];
      if (!make) throw new Error("The new result has no such table.");
      saveCsv(`${dataset.name} ${name}`, make());
    }
    const node =
      buttons.get(name) ??
      button(
        `${name} (CSV)`,
        single(() => take(node, "No download", download)),
        "",
      );
    buttons.set(name, node);
    return node;
  }

  return () => {
    const offered = Object.entries(sheets()).flatMap(([name, make]) => (make ? sheetButton(name) : []));
    const note = prose(
      "The report is one file with this page’s figures, tables and warnings, and the requests behind them.",
      document.querySelector(".fold:not([hidden])") &&
        "Open the cards that it should hold: it only names the closed ones.",
      "Each figure also has its own SVG and PNG buttons.",
    );
    return [div("tools", whole, ...offered), footnote(note)];
  };
}
