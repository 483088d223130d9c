// The choice among a name's versions.
import { get } from "../lib/api.js";
import { choice } from "../ui/fields.js";
import { when } from "./words.js";

const PAGE = 100;

/** All of them, newest first. @param {string} name @param {AbortSignal} signal */
export async function versionsOf(name, signal) {
  /** @type {ModelEntry[]} */
  const versions = [];
  for (let offset = 0, more = true; more; offset += PAGE) {
    /** @type {ModelPage} */
    const page = await get(`models?${new URLSearchParams({ name })}&offset=${offset}&limit=${PAGE}`, signal);
    versions.push(...page.models);
    more = offset + PAGE < page.total;
  }
  return versions;
}

/** Typed rows stay, so that versions can be compared on them. @param {Store} store */
export function versionChoice(store) {
  /** @type {Options} */
  let options = [];
  const { node, show } = choice({ key: "model", label: "Version" }, () => options)(store.set);
  return {
    node,
    /** @param {ModelEntry[]} versions @param {string} id */
    show(versions, id) {
      options = versions.map(({ id, version, created }, i) => [
        id,
        `${version}${i ? "" : " (newest)"} · ${when(created)}`,
      ]);
      show({ model: id });
    },
  };
}
