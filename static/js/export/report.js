// One HTML file with what the page shows. It has no script, and loads nothing.
import { ROOT } from "../lib/api.js";
import { el, find, footnote } from "../lib/dom.js";
import { warningMessage } from "../ui/messages.js";
import { asCurl } from "./code.js";
import { printed } from "./printing.js";
import { save } from "./save.js";

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/** @param {string} title @param {Node[]} parts */
const section = (title, parts) => (parts.length ? el("section", {}, el("h2", {}, title), ...parts) : "");

/** @param {string} title
 * @param {{summary: string, methods: string, notices: Caution[], calls: [string, Call][]}} words The notices are the file's.
 */
export async function saveReport(title, { summary, methods, notices, calls }) {
  const content = printed(find("#content"));
  await content.develop();
  const style = await (await fetch(`${ROOT}/static/css/report.css`)).text();
  const report = document.implementation.createHTMLDocument(title);
  const encoding = el("meta");
  encoding.setAttribute("charset", "utf-8");
  report.documentElement.lang = "en";
  report.head.prepend(encoding, el("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }));
  report.body.append(
    el(
      "main",
      {},
      el("h1", {}, title),
      footnote(new Date().toLocaleDateString("en-GB", { dateStyle: "long" })),
      el("p", { className: "summary" }, summary),
      ...content.nodes,
      section(
        "Warnings about the file",
        notices.map((notice) => warningMessage(notice)),
      ),
      section("Methods", [el("p", {}, methods)]),
      section(
        "The requests",
        calls.flatMap(([name, call]) => [el("h3", {}, name), el("pre", {}, asCurl(call))]),
      ),
    ),
  );
  report.head.append(el("meta", { httpEquiv: "Content-Security-Policy", content: POLICY }), el("style", {}, style));
  save(title, "html", new Blob([`<!doctype html>\n${report.documentElement.outerHTML}`], { type: "text/html" }));
}
