// Which columns can play which part.

/** @param {Column} column */
export const isNumber = (column) => column.type === "number";
/** @param {Column} column */
export const isAxis = (column) => ["number", "date", "datetime"].includes(column.type);
/** @param {Column} column */
export const isDated = (column) => isAxis(column) && !isNumber(column);
/** Whether it has enough values for a curve. @param {Column} column */
export const isContinuous = (column) => isAxis(column) && (column.distinct ?? Infinity) >= 10;
/** @param {Column} column */
export const isPredictor = (column) => isNumber(column) || column.type === "category";
/** @param {Column | undefined} column */
export const isTwoValued = (column) => column?.distinct === 2 && isPredictor(column);
/** Three or more labels. @param {Column | undefined} column */
export const isClasses = (column) => column?.type === "category" && Number(column.distinct) > 2;
/** @param {Column} column */
export const isResponse = (column) => isNumber(column) || isTwoValued(column) || isClasses(column);
/** @param {Column} column */
export const isGrouping = (column) => column.type !== "text" && (column.distinct ?? 0) > 1;
/** Ids too, of which there may be thousands: any text, and whole numbers. @param {Column} column */
export const canGroup = ({ type, distinct, min, max }) =>
  distinct === undefined ? type !== "number" || (Number.isInteger(min) && Number.isInteger(max)) : distinct > 1;

/** @type {WeakSet<Column>} */
const identifiers = new WeakSet();
/** @param {Dataset} dataset @param {string[]} names Those that the table's suggestion gives. */
export function markIdentifiers({ columns }, names) {
  for (const column of columns) if (names.includes(column.name)) identifiers.add(column);
}
/** Whether it numbers the rows or names the subjects. No default takes it as a predictor. @param {Column} column */
export const isIdentifier = (column) => identifiers.has(column);

/** @param {Dataset} dataset @param {string | undefined} name */
export const columnOf = (dataset, name) => dataset.columns.find((column) => column.name === name);

/** The values of a two-valued column, in sorted order. @param {Column | undefined} column */
export const outcomes = (column) =>
  column && isTwoValued(column) ? (column.levels ?? [column.min, column.max]).map(String) : [];

/** A period to start from: a year for dates, a day for times, and otherwise the range, whole steps included.
 * @param {Column | undefined} column
 */
export function likelyPeriod(column) {
  if (column?.type !== "number") return column?.type === "date" ? 365.25 : 86400;
  const range = Number(column.max) - Number(column.min);
  if (column.shown_as && range > 43200) return 86400;
  return column.distinct === range + 1 ? range + 1 : Number(range.toPrecision(6));
}
