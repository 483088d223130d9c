// The joints of sentences.

const LISTED = 6;

/** @param {string[]} parts */
export function joined(parts, most = LISTED) {
  const shown = parts.length > most ? [...parts.slice(0, most), `${parts.length - most} more`] : parts;
  return new Intl.ListFormat("en-GB").format(shown);
}

/** @param {{name: string}[]} items */
export function named(items, most = LISTED) {
  const names = items.map(({ name }) => name);
  return joined(names, most);
}

/** Runs sentences together, passing over those that do not apply. @param {unknown[]} sentences */
export const prose = (...sentences) => sentences.filter(Boolean).join(" ");

/** @param {string} words */
export const withArticle = (words) => `${/^[aeiou]/.test(words) ? "an" : "a"} ${words}`;
