// A lesson's rows: simulated, or read from a dataset and thinned.
import { datasetRoute, get } from "../../lib/api.js";
import { Cache } from "../../lib/cache.js";
import { isNumber } from "../../lib/columns.js";
import { moment, number } from "../../lib/format.js";
import { Random } from "../maths/random.js";
import { spaced, thinned } from "../maths/vectors.js";
import { Source } from "./source.js";

const WHOLE = 50_000;
const [BLOCKS, BLOCK] = [50, 100];
const FEWEST = 10;
const DAY = 86_400_000;
/** @type {Cache<Cell[]>} */
const cache = new Cache();

/** A column's cells. Of a very long table, those in blocks spread evenly through it.
 * @param {Dataset} dataset @param {Column} column @param {AbortSignal} signal
 */
function cellsOf(dataset, column, signal) {
  const [starts, limit] = dataset.rows > WHOLE ? [spaced(0, dataset.rows - BLOCK, BLOCKS), BLOCK] : [[0], WHOLE];
  const query = `column_offset=${dataset.columns.indexOf(column)}&column_limit=1&limit=${limit}`;
  /** @param {number} start @returns {Promise<Cell[]>} */
  const block = async (start) =>
    (await get(`${datasetRoute(dataset.id)}/rows?${query}&offset=${Math.round(start)}`, signal)).columns[column.name];
  return cache.get([dataset.id, column.name], async () => (await Promise.all(starts.map(block))).flat(), signal);
}

/**
 * The complete rows in order of x, thinned evenly. A date becomes days, and a label becomes 1 if it is the `event`.
 * @param {{dataset: Dataset, x: Column, y: Column}} chosen
 * @param {{most: number, distinct?: boolean, event?: string}} options `distinct` keeps one row for each x.
 * @param {AbortSignal} signal @returns {Promise<Sample>}
 */
export async function readSample({ dataset, x, y }, { most, distinct = false, event }, signal) {
  const [xs, ys] = await Promise.all([x, y].map((column) => cellsOf(dataset, column, signal)));
  /** @param {Cell} cell */
  const place = (cell) => (isNumber(x) ? Number(cell) : (moment(cell) - moment(x.min)) / DAY);
  /** @param {Cell} cell */
  const response = (cell) => Number(event === undefined ? cell : String(cell) === event);
  const complete = xs.flatMap((cell, i) => (cell === null || ys[i] === null ? [] : [[place(cell), response(ys[i])]]));
  complete.sort((a, b) => a[0] - b[0]);
  const firsts = complete.filter((row, i) => !i || row[0] !== complete[i - 1][0]);
  const rows = thinned(distinct ? firsts : complete, most);
  if (new Set(rows.map((row) => row[0])).size < FEWEST) {
    throw new Error(`This page needs ${FEWEST} different values of ${x.name} in rows that also have ${y.name}.`);
  }
  if (rows.every((row) => row[1] === rows[0][1])) {
    throw new Error(`${y.name} is the same in every row that this page uses. Choose another response.`);
  }
  const why = [
    dataset.rows > WHOLE && `read in ${BLOCKS} blocks spread through the table`,
    complete.length < xs.length && "without those that lack a value",
    distinct && firsts.length < complete.length && `one for each value of ${x.name}`,
    (distinct ? firsts : complete).length > most && `thinned evenly along ${x.name}`,
  ].filter(Boolean);
  const share = why.length ? `${number(rows.length)} of the` : "all";
  return {
    key: JSON.stringify([dataset.id, x.name, y.name]),
    x: rows.map((row) => row[0]),
    y: rows.map((row) => row[1]),
    xName: isNumber(x) ? x.name : `${x.name}, in days from ${x.min}`,
    yName: y.name,
    note: `${[`Uses ${share} ${number(dataset.rows)} rows of ${dataset.name}`, ...why].join(", ")}.`,
  };
}

/** The choice of data for the lessons that fit a curve to numbers. */
export const curveSource = new Source({
  simulated: [["wave", "A simulated wave"]],
  initial: "wave",
  isResponse: isNumber,
  needs: "a column of numbers, and another of numbers or dates with at least 10 values",
  curve: true,
});

/** @param {State} state @param {{most: number, distinct?: boolean}} options @param {AbortSignal} signal
 * @returns {Promise<Sample>}
 */
export async function curveSample(state, options, signal) {
  if (curveSource.id(state) !== "wave") return readSample(await curveSource.read(state), options, signal);
  const random = new Random(7);
  const x = spaced(0, 1, 60).map((place) => place + (random.uniform() - 0.5) / 70);
  const y = x.map((place) => Math.sin(7 * place) + 0.3 * random.normal());
  return { key: "wave", x, y, xName: "x", yName: "y", note: "Uses 60 points from sin 7x, with noise of SD 0.3." };
}
