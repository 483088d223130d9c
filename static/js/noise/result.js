// What a result says of its noise.

const UNEXPLAINED = ["autocorrelation", "uneven-spread", "overdispersion"];

/** One for each fit. A group's summary leaves out a plain one.
 * @param {Reply & {noise?: NoiseUsed} & Partial<Pick<Curves, "fits"> & Pick<Grouped, "groups">>} result
 * @returns {NoiseUsed[]}
 */
export function noisesOf({ noise, fits, groups = [] }) {
  const own = noise ? [{ noise }] : (fits ?? groups.flatMap(({ summary }) => summary ?? []));
  return own.map((one) => one.noise ?? {});
}

/** Whether the band misses some of the noise. The server then calls nothing sure, which is no finding that there is
 * nothing.
 * @param {{warnings: Caution[]}} fit
 */
export const isUnexplained = ({ warnings }) => warnings.some(({ code }) => UNEXPLAINED.includes(code));
