// A path for classes. Those with no order each have a link; ordered ones share their slopes, and differ by cuts.
import { el } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { term } from "../ui/coefficients.js";
import { numeric, table } from "../ui/table.js";

/** @typedef {{level?: string, intercept?: number | null, coefficients: Chosen["coefficients"]}} Link */
/** @typedef {{level?: string, intercepts?: PathFit["intercepts"], coefficients: PathFit["coefficients"]}} LinkPath */

/** The chosen model's sets of slopes, with the class of each if there are several. @param {PenalisedFit} fit @returns {Link[]} */
export function linksOf({ levels = [], chosen: { classes, intercept, coefficients } }) {
  if (!classes) return [{ intercept, coefficients: coefficients ?? {} }];
  return levels.map((level) => ({ level, ...classes[level] }));
}

/** The same along the path. @param {PenalisedFit} fit @returns {LinkPath[]} */
export function pathsOf({ levels = [], classes, intercepts, coefficients }) {
  if (!classes) return [{ intercepts, coefficients: coefficients ?? {} }];
  return levels.map((level) => ({ level, ...classes[level] }));
}

/** In the order of the levels, which an object's keys lose if they look like numbers.
 * @template Cut @param {PenalisedFit} fit @param {Record<string, Cut> | null | undefined} cuts @returns {[string, Cut][]}
 */
export const cutsOf = ({ levels = [] }, cuts) => (cuts ? levels.slice(0, -1).map((one) => [one, cuts[one]]) : []);

/** @param {Link} link @param {string} name */
const slope = ({ coefficients }, name) => (Object.hasOwn(coefficients, name) ? coefficients[name] : 0);

/** Terms down, and classes across. A pinned model's value stands under each.
 * @param {string[]} names @param {PenalisedFit} fit @param {PenalisedFit} [pinned]
 */
export function classTable(names, fit, pinned) {
  const [links, others] = [linksOf(fit), pinned ? linksOf(pinned) : []];
  /** @param {(link: Link) => number | null | undefined} value */
  const cells = (value) =>
    links.map((link) => {
      const other = others.find(({ level }) => level === link.level);
      const own = el("span", { className: value(link) ? "" : "missing" }, number(value(link), 3));
      return other ? el("span", {}, own, el("br"), el("small", {}, `pinned ${number(value(other), 3)}`)) : own;
    });
  const headings = numeric(...links.map(({ level }) => level ?? "Coefficient"));
  const rows = names.map((name) => [term(name), ...cells((link) => slope(link, name))]);
  const constants = fit.chosen.cuts
    ? cutsOf(fit, fit.chosen.cuts).map(([level, cut]) => [el("em", {}, `Cut above ${level}`), number(cut, 3)])
    : [[el("em", {}, "Intercept"), ...cells(({ intercept }) => intercept)]];
  return table("Coefficients", ["Term", ...headings], [...rows, ...constants]);
}

/** How to read them. @param {PenalisedFit} fit @param {string | undefined} y */
export const classScale = ({ chosen }, y) =>
  chosen.cuts
    ? ` Coefficients are log odds of a higher class of ${y}. A class’s cut is taken from their sum, for the log odds of being above it.`
    : " The difference between two classes’ coefficients is the change in the log odds of one against the other.";

/** @param {PenalisedFit} fit @returns {Sheet} */
export function classSheet(fit) {
  const rows = linksOf(fit).flatMap(({ level = "", intercept, coefficients }) => [
    ...(intercept === undefined ? [] : [[level, "(intercept)", intercept]]),
    ...Object.entries(coefficients).map(([name, value]) => [level, name, value]),
  ]);
  const cuts = cutsOf(fit, fit.chosen.cuts).map(([level, cut]) => [level, "(cut)", cut]);
  return [["class", "term", "coefficient"], ...cuts, ...rows];
}

/** A plot for each class. @param {PenalisedFit} fit @param {string | undefined} y */
export const classPlots = ({ levels = [], classes, figures }, y) =>
  (classes && figures ? levels : []).map((level, i) => {
    const figure = /** @type {Figure} */ (figures?.[`path-${i + 1}`]);
    return {
      title: `Path for ${y} = ${level}`,
      figure,
      caption: figure.data.length ? "" : "No column ever enters for this class.",
    };
  });
