// What a path for the time to an event has in place of coefficients and an intercept.
import { precise } from "../lib/digits.js";
import { number, prose } from "../lib/format.js";
import { term } from "../ui/coefficients.js";
import { table } from "../ui/table.js";

export const HAZARD_SCALE = " A hazard ratio is for one unit more, or against the first level.";
const PER_SD = { title: "Per SD", hint: "The hazard ratio for one standard deviation more", numeric: true };

/** A unit may be so small that its ratio is all but 1. @param {number} log */
export const ratio = (log) => precise(Math.exp(log), Math.abs(log));

/** @param {PenalisedFit} fit @param {string} name */
const logRatio = ({ chosen: { coefficients = {} } }, name) =>
  (coefficients && Object.hasOwn(coefficients, name) && coefficients[name]) || 0;

/** @param {string[]} names @param {PenalisedFit} fit @param {(name: string) => Node} perSd @param {PenalisedFit} [pinned] */
export const hazardTable = (names, fit, perSd, pinned) =>
  table(
    "Hazard ratios",
    ["Term", { title: "Hazard ratio", numeric: true }, pinned ? { title: "Pinned", numeric: true } : PER_SD],
    names.map((name) => [term(name), ratio(logRatio(fit, name)), pinned ? ratio(logRatio(pinned, name)) : perSd(name)]),
  );

/** @param {PenalisedFit} fit @returns {Sheet} */
export const hazardSheet = (fit) => [
  ["term", "coefficient", "hazard_ratio"],
  ...Object.keys(fit.scales).map((name) => [name, logRatio(fit, name), Math.exp(logRatio(fit, name))]),
];

/** @param {Value | undefined} share */
export const concordanceText = (share) => (share == null ? "–" : share.toFixed(3));

/** @param {PenalisedFit} fit @returns {KeyNumbers} */
export const hazardNumbers = ({ cv, concordance, held_out_concordance, events }) => [
  cv && held_out_concordance != null
    ? ["Held-out concordance", concordanceText(held_out_concordance)]
    : ["Concordance", concordanceText(concordance)],
  ["Events", number(events)],
];

/** @param {PenalisedFit} fit */
export function concordanceWords({ concordance, held_out_concordance }) {
  const share = held_out_concordance ?? concordance;
  const rows = held_out_concordance == null ? "the rows that it was fitted to" : "rows held out";
  return prose(
    share != null &&
      `Among ${rows}, it gives the higher hazard to the earlier event in ${number(100 * share, 3)}% of pairs, where chance would in 50%.`,
  );
}
