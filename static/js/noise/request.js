// From the settings `noise`, `spread`, `dispersion`, `series` and `subject` to the request's `noise`.
import { isCensored } from "../family/follow-up.js";
import { familyOf } from "../lib/capabilities.js";

/** The `series` or `subject` that says there is none. */
export const NONE = "(none)";

/** @param {State} state */
export const isTextbook = ({ noise }) => noise === "plain";

/** The column that is named as the subject. @param {State} state */
export const subjectOf = (state) => (isTextbook(state) || state.subject === NONE ? undefined : state.subject);

/** Without a scale of its own, a family's spread can vary only through its dispersion. @param {State} state */
export const takesSpread = (state) => familyOf(state).has_scale || state.dispersion !== "fixed";

/** @param {NoiseUsed} noise */
export const isDispersed = ({ dispersion = 1 }) => dispersion !== 1;

/** The settings that name this noise outright. @param {NoiseUsed} noise @returns {State} */
const naming = (noise) => ({
  spread: noise.spread,
  dispersion: isDispersed(noise) ? "estimated" : "fixed",
  series: noise.correlation?.along ?? NONE,
  nugget: noise.correlation?.nugget ? "yes" : undefined,
  subject: noise.subject?.column ?? NONE,
});

/** The state, with each automatic part named as it was found, if all the groups agree on it.
 * @param {State} state @param {NoiseUsed[]} found @returns {State}
 */
export function holding(state, found) {
  // A curve that keeps to the rows is weighted by no part, as one of a given df is already.
  if (found.some(({ marginal }) => marginal)) return state;
  const [first = {}, ...others] = found.map(naming);
  const agreed = Object.entries(first).filter(
    ([key, value]) => !state[key] && others.every((one) => one[key] === value),
  );
  return { ...state, ...Object.fromEntries(agreed) };
}

/** A part that does not apply is left automatic. So no choice of parts spells out the textbook's model, which would
 * also give up survey weights and Firth's fit.
 * @param {State} state @returns {"plain" | NoiseSpec | undefined}
 */
export function noiseRequest(state) {
  if (isTextbook(state)) return "plain";
  const { spread, dispersion, series, nugget, subject } = isCensored(state)
    ? /** @type {State} */ ({ subject: state.subject })
    : state;
  const parts = Object.entries({
    spread: takesSpread(state) && spread,
    dispersion: !familyOf(state).has_scale && dispersion,
    correlation: series && (series === NONE ? "none" : { along: series, ...(nugget && { nugget: true }) }),
    // With a curve for each subject, no curve has more than one.
    subject: subject && (subject === NONE || subject === state.by ? "none" : { column: subject }),
  }).filter(([, value]) => value);
  return parts.length ? Object.fromEntries(parts) : undefined;
}
