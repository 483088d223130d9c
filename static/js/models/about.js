// What a model is, what it needs, and where it came from.

import { ordinal } from "../answers/centile-list.js";
import { jsonText } from "../export/code.js";
import { familyOf } from "../lib/capabilities.js";
import { precise, widthAmong } from "../lib/digits.js";
import { el, footnote } from "../lib/dom.js";
import { capitalised, counted, joined, number } from "../lib/format.js";
import { address } from "../lib/store.js";
import { cellTexts } from "../lib/times.js";
import { partsIn } from "../noise/parts.js";
import { copyable } from "../story/drawer.js";
import { pager } from "../ui/pager.js";
import { table } from "../ui/table.js";
import { when } from "./words.js";

const INPUTS = 12;

/** One of a column's least, greatest and typical values. @param {Cell | undefined} cell @param {number} _ @param {(Cell | undefined)[]} all */
const shown = (cell, _, all) =>
  typeof cell === "number" ? precise(cell, widthAmong(all.map(Number)), 6).replaceAll(",", "") : (cell ?? null);

/** @param {ModelDescription} model */
const strataOf = ({ request }) => [request.strata ?? []].flat().map(String);

/** @param {NoiseUsed} noise @param {string} family */
function noiseText(noise, family) {
  const parts = partsIn([noise]).map(({ part, own }) => part.name(own, { family }));
  return capitalised(joined(parts)) || "Independent rows, as in the textbook";
}

/** @param {ModelDescription} model */
export function originParts(model) {
  const { y, family, event, weights, noise, rows, data, form, fitted, batten_version, request } = model;
  const { response, distribution, ordered, censored } = familyOf({ family });
  const parameters = Object.entries(model.parameters ?? {});
  const source = data.id
    ? el("a", { href: address("table", { data: data.id }) }, data.name ?? "Its table")
    : "Sent with the request";
  const dropped = rows.dropped ? `, ${number(rows.dropped)} dropped` : "";
  /** @type {[string, Node | string | null | undefined][]} */
  const facts = [
    ["Response", censored ? `${y}, ${distribution}` : `${y}, ${response} (${distribution})`],
    ["Event", event == null ? null : request.status ? `${request.status} is ${event}` : String(event)],
    ["Origin", request.origin?.toString()],
    ["Censored at", request.until ? cellTexts({ shown_as: model.y_shown_as }, [Number(request.until)])[0] : null],
    ["Start", request.start?.toString()],
    ["Strata", joined(strataOf(model))],
    ["Risks by", cellTexts({ shown_as: model.y_shown_as }, model.horizons ?? []).join(", ")],
    ["Classes", model.classes?.join(ordered ? " < " : ", ")],
    ["Parameters", parameters.map(([name, value]) => `${name} ${number(value)}`).join(", ")],
    ["Centiles", model.centiles?.map(ordinal).join(", ")],
    ["Weights", weights],
    ["Trials", request.trials?.toString()],
    ["Noise", noise && noiseText(noise, family)],
    ["Data", source],
    ["Rows", `${number(rows.used)} used of ${number(data.rows)}${dropped}`],
    ["Data hash", data.hash && el("code", {}, data.hash)],
    ["Form", form === "compact" ? "Compact, from an export. Its ranges are rounded." : null],
    ["Fitted", `${when(fitted)}, by Batten ${batten_version}`],
  ];
  const pairs = facts.flatMap(([name, value]) => (value ? [el("dt", {}, name), el("dd", {}, value)] : []));
  return [
    el("h3", {}, "How it was fitted"),
    el("dl", { className: "facts" }, ...pairs),
    el("details", {}, el("summary", {}, "The request"), copyable(jsonText(request), "pre", "The request")),
  ];
}

/** @param {ModelDescription} model */
export function inputParts(model) {
  const [{ inputs, by, offset }, strata] = [model, strataOf(model)];
  const title = el("h3", {}, `Needs ${inputs.length ? counted(inputs.length, "column") : "no column"}`);
  if (!inputs.length) return [title, footnote("It gives every row the same prediction.")];
  const headings = ["Column", "Type", "Fitted on", "Typical"];
  /** @param {Input} input */
  function row({ name, type, shown_as, levels, ...input }) {
    const cells = [input.min, input.max, input.typical];
    const [min, max, typical] = shown_as ? cellTexts({ shown_as }, cells) : cells.map(shown);
    const labels = levels && shown_as ? cellTexts({ shown_as }, levels.map(Number)).map(String) : levels;
    const role =
      name === by ? "group" : name === offset ? "offset" : strata.includes(name) ? "stratum" : (shown_as ?? type);
    return [name, role, labels ? joined(labels) : min && `${min} to ${max}`, typical];
  }
  const holder = el("div");
  const pages = pager("Columns", INPUTS, turn);
  /** @param {number} start */
  function turn(start) {
    holder.replaceChildren(table("Inputs", headings, inputs.slice(start, start + INPUTS).map(row)));
    pages.show(start, inputs.length);
  }
  turn(0);
  return [title, holder, pages.node];
}
