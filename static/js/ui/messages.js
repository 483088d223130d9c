import { detailOf, Interruption, isCompiling } from "../lib/api.js";
import { button, div, el, find } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { plainly } from "../lib/wording.js";

const SHOWN = 3;
// Any other code reads well enough as it is.
const TITLES = new Map([
  ["basis-reduced", "Fewer knots"],
  ["df-capped", "Small group"],
  ["interpolates", "Through every row"],
  ["stuck-response", "Stuck values"],
  ["basis-too-small", "Too few knots"],
  ["autocorrelation", "Correlated residuals"],
  ["uneven-spread", "Uneven spread"],
  ["overdispersion", "Overdispersed counts"],
  ["after-selection", "After selection"],
  ["hazards-not-proportional", "An effect changes with time"],
  ["outcome-filtered", "Rows chosen by their outcome"],
  ["collinear", "Overlapping terms"],
]);

/** @param {string} className @param {string | null} role @param {string} title @param {(Node | string)[]} words */
export const message = (className, role, title, ...words) =>
  el("p", { className, role }, el("strong", {}, title), " ", ...words);

/** @param {string} title @param {unknown} error @param {() => void} [retry] Offered if it could help. */
export function errorMessage(title, error, retry) {
  const again = retry && error instanceof Interruption ? button("Try again", retry, "") : "";
  return message("message error", "alert", title, detailOf(error), again);
}

/** @param {string} title @param {(Node | string)[]} words */
export const doneMessage = (title, ...words) => message("message done", null, title, ...words);

/** @param {Caution} notice */
export const warningTitle = ({ code }) =>
  TITLES.get(code) ?? code.charAt(0).toUpperCase() + code.slice(1).replaceAll("-", " ");

/** Whether it says that the whole fit is of the wrong kind. @param {Caution} notice */
const isGrave = ({ code }) => code === "censoring-ignored" || code === "outcome-filtered";

/** @param {Caution} notice @param {Node} [remedy] */
export const warningMessage = (notice, remedy) =>
  message(
    isGrave(notice) ? "message error" : "message",
    "status",
    warningTitle(notice),
    plainly(notice.message),
    remedy ?? "",
  );

/** A long list is folded, so that it does not push the fit off the screen.
 * @param {Caution[]} all @param {(notice: Caution) => Node | undefined} [remedy]
 */
export function warningMessages(all, remedy) {
  const notices = all.toSorted((a, b) => Number(isGrave(b)) - Number(isGrave(a)));
  const messages = notices.map((notice) => warningMessage(notice, remedy?.(notice)));
  if (messages.length <= SHOWN + 1) return messages;
  const summary = el("summary", {}, counted(messages.length - SHOWN, "more warning"));
  return [...messages.slice(0, SHOWN), el("details", {}, summary, div("messages", ...messages.slice(SHOWN)))];
}

export async function announceCompiling() {
  const compiling = await isCompiling();
  find("#warming").hidden = !compiling;
  if (compiling) setTimeout(announceCompiling, 1500);
}
