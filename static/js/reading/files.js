// The datasets a file at a time, so that a run of corrections takes one place in a list.
import { datasetRoute, get } from "../lib/api.js";
import { readingText } from "./differences.js";

const READINGS = 50;

/**
 * @typedef {DatasetEntry & {sheet?: string | null, told?: string}} Listed `told` sets it apart from other readings.
 * @typedef {object} Readings Those of one file.
 * @property {Listed[]} current The newest of each sheet.
 * @property {Listed[]} earlier
 * @property {number} older How many more there are.
 */

/** @param {DatasetEntry} newest @param {AbortSignal} [signal] @returns {Promise<Readings>} */
async function readingsOf(newest, signal) {
  // An upload is the first reading of its file, so if it is the newest too, it is the only one.
  if (!newest.source) return { current: [newest], earlier: [], older: 0 };
  /** @type {ReadingPage} */
  const { readings, total } = await get(`${datasetRoute(newest.id)}/readings?limit=${READINGS}`, signal);
  const all = readings.map((reading) => ({ ...reading, told: readingText(reading) }));
  const current = all.filter((one) => one === all.find(({ sheet }) => sheet === one.sheet));
  return { current, earlier: all.filter((one) => !current.includes(one)), older: total - all.length };
}

/** Newest first. @param {number} offset @param {number} limit @param {AbortSignal} [signal] */
export async function listFiles(offset, limit, signal) {
  /** @type {DatasetPage} */
  const { datasets, total } = await get(`datasets?readings=newest&offset=${offset}&limit=${limit}`, signal);
  return { files: await Promise.all(datasets.map((dataset) => readingsOf(dataset, signal))), total };
}

/** @param {Listed} dataset */
export const fullName = ({ name, told }) => (told ? `${name} (${told})` : name);
