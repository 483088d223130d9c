// The groups' degrees of freedom, for the Methods.
import { counted, joined, number, prose } from "../lib/format.js";

/** @typedef {{label: string, df?: Value}} Labelled */

const NAMED = 12;

/** @param {number[]} sorted */
export const medianOf = (sorted) =>
  sorted.length ? (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2 : null;

/** @param {Labelled[]} fits */
const each = (fits) =>
  joined(
    fits.map(({ label, df }) => `${number(df, 3)} for ${label}`),
    NAMED,
  );

/** Each group's df, or their range if they are many. @param {Labelled[]} fits */
export function groupsFreedom(fits) {
  const dfs = fits.flatMap(({ df }) => df ?? []).sort((a, b) => a - b);
  if (!dfs.length) return "";
  const [least, most] = [dfs[0], dfs.at(-1)].map((df) => number(df, 3));
  if (least === most) return `Each fit had ${least} effective degrees of freedom.`;
  return fits.length <= NAMED
    ? `The effective degrees of freedom were ${each(fits)}.`
    : `The effective degrees of freedom ranged from ${least} to ${most}, with a median of ${number(medianOf(dfs), 3)}.`;
}

/** Those that did not reach a df that was set by hand. @param {Labelled[]} fits @param {string} asked */
export function shortOf(fits, asked) {
  const short = fits.filter(({ df }) => Math.abs(Number(df) / Number(asked) - 1) > 0.01);
  if (short.length === 1) return `The group ${short[0].label} could reach only ${number(short[0].df, 3)}.`;
  return prose(
    short.length && `In ${counted(short.length, "group")} that was out of reach, and they were ${each(short)}.`,
  );
}
