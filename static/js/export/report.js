// One HTML file with what the page shows. It has no script, and loads nothing.
import { ROOT } from "../lib/api.js";
import { el, find, footnote } from "../lib/dom.js";
import { Plot } from "../ui/plot.js";
import { save } from "./save.js";

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const LEFT_OUT =
  "[hidden], #story, #preview, .idle, .tools, .fields, .slider, .questions, .pager, .bar, nav, button:not(.sort)";
const KEPT = "section, div, h2, h3, p, strong, em, small, dl, dt, dd, table, thead, tbody, tr, th, td";

/** A copy made of plain elements and text, with a picture for each plot. @param {Node} node @returns {Promise<(Node | string)[]>} */
async function printed(node) {
  if (!(node instanceof HTMLElement)) return [node.textContent ?? ""];
  if (node.matches(LEFT_OUT) || node.matches("details:not([open])")) return [];
  if (node instanceof HTMLInputElement || node instanceof HTMLSelectElement) return [node.value];
  const plot = Plot.at(node);
  if (plot) return [el("img", { src: await plot.image("svg"), alt: plot.node.ariaLabel ?? "" })];
  const children = [];
  // Plotly draws one picture at a time.
  for (const child of [...node.childNodes]) children.push(...(await printed(child)));
  if (node.matches(".fold")) return [el("section", {}, ...children)];
  if (!node.matches(KEPT)) return children;
  const copy = Object.assign(document.createElement(node.localName), { className: node.className });
  copy.append(...children);
  return [copy];
}

/** @param {string} title @param {{summary: string, methods: string, code: string}} words */
export async function saveReport(title, { summary, methods, code }) {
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
      ...(await printed(find("#content"))),
      el("section", {}, el("h2", {}, "Methods"), el("p", {}, methods)),
      el("section", {}, el("h2", {}, "The request"), el("pre", {}, code)),
    ),
  );
  report.head.append(el("meta", { httpEquiv: "Content-Security-Policy", content: POLICY }), el("style", {}, style));
  save(title, "html", new Blob([`<!doctype html>\n${report.documentElement.outerHTML}`], { type: "text/html" }));
}
