// Why a table opened with this fit, and the other fits that it invites.
import { el } from "../lib/dom.js";
import { addressOf, likelyFits } from "../lib/suggestion.js";

/** @param {unknown} x A column, a term, or a list of either. */
const columnsIn = (x) => JSON.stringify([x].flat().map((term) => Object(term).column ?? term));

/** Its smoothness, noise and bands may have changed since. @param {LikelyFit} fit @param {Call} call */
const isMet = ({ method, request }, { route, body = {} }) =>
  route.split("/")[1] === method &&
  ["y", "family", "by", "status"].every((key) => body[key] === Object(request)[key]) &&
  columnsIn(body.x) === columnsIn(request.x);

/** The line is hidden once the fit is the user's own. @param {Suggestion | undefined} first */
export function likelyLine(first) {
  const node = el("p", { id: "readings", className: "note readings", hidden: true });
  const fits = first?.why ? likelyFits(first) : [];

  /** @param {Call} call */
  function show(call) {
    const shown = fits.find((fit) => isMet(fit, call));
    const links = fits.flatMap((fit, place) =>
      fit === shown ? [] : [" ", el("a", { href: addressOf(fit, place) }, fit.title ?? "")],
    );
    node.hidden = !shown;
    node.replaceChildren(...(shown ? [el("span", {}, `${shown.why}${links.length ? " Or try:" : ""}`), ...links] : []));
  }
  return { node, show };
}
