/** Hands the browser a file to keep. @param {string} filename @param {Blob | string} content A blob, or a data URL. */
export function saveAs(filename, content) {
  const href = typeof content === "string" ? content : URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  if (href !== content) setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Words joined by hyphens, fit for a file's name or an address. @param {string} text */
export const slug = (text) =>
  text
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 80) || "batten";

/** @param {string} name Any text. @param {string} extension @param {Blob | string} content */
export const save = (name, extension, content) => saveAs(`${slug(name)}.${extension}`, content);
