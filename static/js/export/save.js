/** Hands the browser a file to keep. @param {string} name Any text. @param {string} extension @param {Blob | string} content A blob, or a data URL. */
export function save(name, extension, content) {
  const stem =
    name
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 80) || "batten";
  const href = typeof content === "string" ? content : URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: `${stem}.${extension}` }).click();
  if (href !== content) setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
