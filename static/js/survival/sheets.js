// A Cox model's own tables, to download.

import { byColumns, byRecords } from "../export/csv.js";
import { checksOf } from "./proportional.js";

/** @param {KaplanMeier} found @returns {Sheet} */
export const stepsSheet = ({ by, curves }) => [
  [by ?? "group", "time", "survival", "lower", "upper"],
  ...curves.flatMap(({ level, times, estimate, lower, upper }) =>
    times.map((time, i) => [level ?? "All", time, estimate[i], lower[i], upper[i]]),
  ),
];

/** @param {CoxFit} fit @returns {Sheets} */
export function coxSheets(fit) {
  const { along, curve, reference, hazards_check } = fit;
  return {
    "Hazard ratio curve":
      curve &&
      (() =>
        byColumns([
          [along ?? "", curve.x],
          ["reference", curve.x.map(() => reference[along ?? ""])],
          ["hazard_ratio", curve.mean],
          ["lower", curve.lower],
          ["upper", curve.upper],
        ])),
    "Proportional hazards": hazards_check && (() => byRecords(checksOf(fit), ["term", "statistic", "df", "p_value"])),
  };
}
