import { get } from "../lib/api.js";
import { familyOf, loadCapabilities } from "../lib/capabilities.js";
import { el, find, footnote } from "../lib/dom.js";
import { addressOf } from "../lib/suggestion.js";
import { announceCompiling, errorMessage } from "../ui/messages.js";
import { listDatasets } from "./datasets.js";
import { offerQuestions } from "./questions.js";
import { acceptUploads } from "./upload.js";

/** @param {unknown} error */
const report = (error) => find("#messages").replaceChildren(errorMessage("Something went wrong", error));

/** @param {Suggestion} suggestion */
function kindOf({ method, request }) {
  if (method === "path") return "Lasso path";
  if (request.by) return "Curves by group";
  return familyOf(request).binary ? "Probability curve" : "Smoothing spline";
}

/** @param {Example} example */
function card({ title, summary, credit, suggestion }) {
  return el(
    "li",
    { className: "card" },
    el("span", { className: "kind" }, kindOf(suggestion)),
    el("a", { href: addressOf(suggestion) }, title),
    el("p", {}, summary),
    footnote(credit),
  );
}

announceCompiling();
acceptUploads();
offerQuestions(listDatasets(report));
Promise.all([get("examples"), loadCapabilities()]).then(
  ([{ examples }]) => find("#examples").replaceChildren(...examples.map(card)),
  report,
);
