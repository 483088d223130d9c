import { detailOf, Interruption, isCompiling } from "../lib/api.js";
import { button, el, find } from "../lib/dom.js";
import { counted } from "../lib/format.js";

const SHOWN = 3;
// Any other code reads well enough as it is.
const TITLES = new Map([
  ["basis-reduced", "Fewer knots"],
  ["basis-too-small", "Too few knots"],
  ["autocorrelation", "Correlated residuals"],
  ["uneven-spread", "Uneven spread"],
  ["overdispersion", "Overdispersed counts"],
  ["after-selection", "After selection"],
  ["collinear", "Overlapping terms"],
]);

/** @param {string} title @param {unknown} error @param {() => void} [retry] Offered if it could help. */
export function errorMessage(title, error, retry) {
  const again = retry && error instanceof Interruption ? button("Try again", retry, "") : "";
  return el("p", { className: "message error", role: "alert" }, el("strong", {}, title), " ", detailOf(error), again);
}

/** @param {string} title @param {(Node | string)[]} words */
export const doneMessage = (title, ...words) =>
  el("p", { className: "message done" }, el("strong", {}, title), " ", ...words);

/** @param {Caution} notice */
export const warningTitle = ({ code }) =>
  TITLES.get(code) ?? code.charAt(0).toUpperCase() + code.slice(1).replaceAll("-", " ");

/** @param {Caution} notice */
function warningMessage(notice) {
  return el("p", { className: "message", role: "status" }, el("strong", {}, warningTitle(notice)), " ", notice.message);
}

/** A long list is folded, so that it does not push the fit off the screen. @param {Caution[]} notices */
export function warningMessages(notices) {
  if (notices.length <= SHOWN + 1) return notices.map(warningMessage);
  const rest = el("div", { className: "messages" }, ...notices.slice(SHOWN).map(warningMessage));
  const summary = el("summary", {}, counted(notices.length - SHOWN, "more warning"));
  return [...notices.slice(0, SHOWN).map(warningMessage), el("details", {}, summary, rest)];
}

export async function announceCompiling() {
  const compiling = await isCompiling();
  find("#warming").hidden = !compiling;
  if (compiling) setTimeout(announceCompiling, 1500);
}
