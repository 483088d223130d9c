// The curves of one drag of the df slider. On many rows a fit takes longer than a frame, so those that have come in
// are kept as rungs, and a frame between two rungs is blended from them. A slider at rest gets its exact fit.
import { moment } from "../lib/format.js";

/** @typedef {Pick<Curve, "x" | "mean" | "lower" | "upper">} Outline */

// In log df: the widest gap that is worth blending across, which is also how far ahead a rung is fetched.
const REACH = 0.7;

/** One outline's values at the other's x. Grids differ with df, and both are sorted. @param {Outline} from @param {Outline} onto */
function regridded(from, onto) {
  /** @param {Outline} outline */
  const places = ({ x }) => x.map((one) => (typeof one === "string" ? moment(one) : Number(one)));
  const xs = places(from);
  let j = 0;
  const steps = places(onto).map((x) => {
    while (j < xs.length - 2 && xs[j + 1] < x) j += 1;
    return [j, (x - xs[j]) / (xs[j + 1] - xs[j] || 1)];
  });
  return (/** @type {Value[]} */ values) => steps.map(([k, share]) => mixed(values[k], values[k + 1], share));
}

/** @param {Value} a @param {Value} b @param {number} share */
const mixed = (a, b, share) => (a === null || b === null ? null : a + share * (b - a));

/** @param {Outline} low @param {Outline} high @param {number} share @returns {Outline} */
function blended(low, high, share) {
  const onHigh = regridded(low, high);
  const [mean, lower, upper] = /** @type {const} */ (["mean", "lower", "upper"]).map((key) =>
    onHigh(low[key]).map((value, i) => mixed(value, high[key][i], share)),
  );
  return { x: high.x, mean, lower, upper };
}

export class Ladder {
  /** @type {{df: number, curves: Curves}[]} */
  #rungs = [];

  /** @param {number} df @param {Curves} curves */
  add(df, curves) {
    this.#rungs = [...this.#rungs, { df, curves }].sort((a, b) => a.df - b.df);
  }

  /** @param {number} df */
  #around(df) {
    return [this.#rungs.findLast((rung) => rung.df <= df), this.#rungs.find((rung) => rung.df >= df)];
  }

  /** @param {number} df */
  exact(df) {
    return this.#rungs.find((rung) => rung.df === df)?.curves;
  }

  /** The df to fit next: ahead of a moving slider, if it is about to run out of rungs, or else its own.
   * @param {number} df @param {number} heading 1, -1, or 0 at rest. @param {number} most
   */
  wanted(df, heading, most) {
    const ahead = Math.min(Math.max(df * Math.exp(heading * REACH), 2), most);
    const covered = this.#rungs.some((rung) => Math.abs(Math.log(rung.df / ahead)) < REACH / 2);
    return heading && !covered ? ahead : df;
  }

  /** Each group's outline. @param {number} df */
  at(df) {
    const [below, above] = this.#around(df);
    const outlines = (above ?? below)?.curves.fits.flatMap(({ curve }) => curve ?? []) ?? [];
    if (!below || !above || below === above || below.curves.fits.length !== outlines.length) return outlines;
    const share = Math.log(df / below.df) / Math.log(above.df / below.df);
    return outlines.map((outline, i) => blended(below.curves.fits[i].curve ?? outline, outline, share));
  }
}
