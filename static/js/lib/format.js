// Numbers, times and lists as they are written, and the joints of sentences.

const LISTED = 6;

/** A number to so many significant digits, but never rounded within its whole part.
 * @param {number | null | undefined} value
 */
export function number(value, digits = 4) {
  if (value === null || value === undefined) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e9)) return value.toExponential(digits - 2);
  return value.toLocaleString(
    "en-US",
    size >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits },
  );
}

/** Reads one number as the page writes it. A comma counts only between thousands. @param {string} text */
export function typedNumber(text) {
  const signed = text.trim().replace(/^−/, "-");
  return Number(/^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(signed) ? signed.replaceAll(",", "") : signed);
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} share */
export const percent = (share) => `${number(100 * share, 6)}%`;

/** A number as it is kept in a URL or a field.
 * @param {number} value
 */
export const rounded = (value, digits = 4) => String(Number(value.toPrecision(digits)));

/** Rising whole numbers, with each unbroken run as its two ends. @param {number[]} values @param {string} dash */
export function runs(values, dash) {
  const ends = values.filter((value, i) => values[i + 1] !== value + 1);
  const starts = values.filter((value, i) => values[i - 1] !== value - 1);
  return starts.map((start, k) => (start === ends[k] ? String(start) : `${start}${dash}${ends[k]}`));
}

/** @param {number | null} p */
export const pValue = (p) => (p !== null && p < 0.001 ? "< 0.001" : number(p, 2));

/** Milliseconds, from the API's time or Plotly's, which has a space for the T. One with no zone is read as UTC, so that
 * the reader's summer time does not move it.
 * @param {unknown} text
 */
export const moment = (text) =>
  Date.parse(
    String(text)
      .replace(" ", "T")
      .replace(/(T[\d:.]+)$/, "$1Z"),
  );

/** @param {string[]} parts @param {Intl.ListFormatType} [type] */
export function joined(parts, most = LISTED, type = "conjunction") {
  const shown = parts.length > most ? [...parts.slice(0, most), `${parts.length - most} more`] : parts;
  return new Intl.ListFormat("en-GB", { type }).format(shown);
}

/** @param {{name: string}[]} items */
export function named(items, most = LISTED) {
  const names = items.map(({ name }) => name);
  return joined(names, most);
}

/** Runs sentences together, passing over those that do not apply. @param {unknown[]} sentences */
export const prose = (...sentences) => sentences.filter(Boolean).join(" ");

/** @param {string} words */
export const capitalised = (words) => words.charAt(0).toUpperCase() + words.slice(1);

/** @param {string} words */
export const withArticle = (words) => `${/^[aeiou]/.test(words) ? "an" : "a"} ${words}`;
