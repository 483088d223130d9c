// What else the same bytes could be: another encoding, or another sheet. The likeliest are buttons in the line itself.
/** @import { Action } from "./finding.js" */
import { div, el } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { encodingName } from "../lib/reading.js";
import { choices, finding } from "./finding.js";
import { withOption } from "./options.js";

const IN_LINE = 3;

/** @param {string} says @param {string} lead @param {(() => Node | string)[]} others @param {string} title */
function switches(says, lead, others, title) {
  const near = others.slice(0, IN_LINE).map((build) => build());
  const far = () => others.slice(IN_LINE).map((build) => build());
  const offer = near.some(Boolean) ? div("tools", el("span", { className: "note" }, lead), ...near) : "";
  const cards = others.length > IN_LINE ? [() => finding(false, title, "", choices(...far()))] : [];
  return [{ node: div("switch", el("span", {}, says), offer), cards }];
}

/** Without the number of its code page. @param {string} encoding */
const region = (encoding) => encodingName(encoding).replace(/, \d+$/, "");

/** @param {Dataset} dataset @param {Action} action */
export function encodings(dataset, action) {
  const { encoding, encodings } = dataset.format;
  if (!encoding || /^(utf|ascii)/.test(encoding)) return [];
  const [used, ...rivals] = encodings ?? [];
  const others = rivals.map(
    ({ encoding, sample }) =>
      () =>
        action(`${sample} (${region(encoding)})`, () => withOption(dataset, "encoding", encoding)),
  );
  const says = `Text read as ${region(encoding)}${used?.sample ? `, as in “${used.sample}”` : ""}.`;
  return switches(says, "Or is it", others, "Other encodings");
}

/** @param {Dataset} dataset @param {Action} action */
export function sheets(dataset, action) {
  const { sheet, sheets } = dataset.format;
  const names = (sheets ?? []).filter((name) => name !== sheet);
  if (!names.length) return [];
  const others = names.map(
    (name) => () => action(name, () => withOption(dataset, "sheet", name), `Open sheet ${name}`),
  );
  return switches(`Sheet “${sheet}”, one of ${counted(names.length + 1, "sheet")}.`, "Open", others, "Other sheets");
}
