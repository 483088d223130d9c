// The model's terms. In the URL, `x` is the API's own list of them, as JSON.

import { followUpColumns, isCensored } from "../family/follow-up.js";
import { capabilities, familyOf } from "../lib/capabilities.js";
import { columnOf, isAxis, isContinuous, isIdentifier, isNumber, likelyPeriod } from "../lib/columns.js";
import { subjectOf } from "../noise/request.js";
import { withRoles } from "../path/predictors.js";
import { MOST_LABELS, MOST_MISSING } from "../story/left-out.js";

const SMOOTHS = 6;
const OTHERS = 6;
const FOLDS = /^folds?$/i;

/** Each kind's name, and the settings that it takes. @type {Map<string, {name: string, takes: string[]}>} */
export const KINDS = new Map([
  ["linear", { name: "Linear", takes: [] }],
  ["category", { name: "Category", takes: ["baseline"] }],
  ["smooth", { name: "Smooth", takes: ["k", "df", "by", "monotone", "period"] }],
  ["random", { name: "Random", takes: ["slope"] }],
  ["natural", { name: "Natural", takes: ["preset", "df"] }],
  ["polynomial", { name: "Polynomial", takes: ["degree"] }],
  ["bspline", { name: "B-spline", takes: ["degree", "df"] }],
  ["truncated-power", { name: "Truncated power", takes: ["degree", "df"] }],
  ["piecewise", { name: "Piecewise", takes: ["degree", "df", "continuity"] }],
  ["periodic", { name: "Periodic", takes: ["period", "df"] }],
  ["log", { name: "Logarithm", takes: [] }],
  ["sqrt", { name: "Square root", takes: [] }],
  ["exp", { name: "Exponential", takes: [] }],
  ["tensor", { name: "Tensor", takes: ["with", "main_effects", "k", "df"] }],
  ["interaction", { name: "Interaction", takes: ["with"] }],
  ["taylor", { name: "Taylor", takes: ["with", "degree"] }],
]);

/** @param {Column} column */
export const isUsable = (column) => column.type !== "text" && column.distinct !== 1;

/** @param {Term} term @returns {string[]} */
export const columnsOf = (term) =>
  term.columns ??
  term.terms?.flatMap((member) => (typeof member === "string" ? member : columnsOf(member))) ?? [
    term.column ?? "",
    ...[term.by, term.slope].flatMap((name) => name ?? []),
  ];

/** Whether one control can choose its second column, and lose nothing. A formula may give it more. @param {Term} term */
export const isPair = (term) => columnsOf(term).length === 2 && typeof (term.terms?.[1] ?? "") === "string";

/** A bare column of labels is a category. @param {Dataset} dataset @param {Term} term */
export const kindOf = (dataset, { kind, column }) =>
  kind === "linear" && columnOf(dataset, column)?.type === "category" ? "category" : kind;

/** A column of the follow-up is no predictor, so its terms go. @param {State} state @returns {Term[]} */
export function termsOf(state) {
  const taken = isCensored(state) ? [state.y, ...followUpColumns(state)] : [];
  return listedTerms(state).filter((term) => !columnsOf(term).some((name) => taken.includes(name)));
}

/** @param {State} state @returns {Term[]} */
function listedTerms({ x }) {
  try {
    /** @type {Term[]} */
    const terms = JSON.parse(x ?? "").map((/** @type {unknown} */ term) =>
      typeof term === "string" ? { kind: "linear", column: term } : term,
    );
    return terms.filter((term) => KINDS.has(term.kind) && columnsOf(term).every((name) => typeof name === "string"));
  } catch {
    // A mangled address leaves an empty list, which the user can fill again.
    return [];
  }
}

/** @param {Term} term */
const specOf = (term) => (term.kind === "linear" ? term.column : term);

/** @param {Term[]} terms @returns {State} */
export const withTerms = (terms) => ({ x: JSON.stringify(terms.map(specOf)) });

/** The API refuses two terms of one name, so a later one is named for its kind too. @param {Term[]} terms */
export function specsOf(terms) {
  const names = terms.map((term) => term.name ?? columnsOf(term).join(":"));
  const taken = new Set(names.filter((_, i) => terms[i].kind === "linear"));
  return terms.map((term, i) => {
    let name = names[i];
    while (term.kind !== "linear" && taken.has(name)) name = `${name} (${term.kind})`;
    taken.add(name);
    return name === names[i] ? specOf(term) : { ...term, name };
  });
}

/** The term that suits a column. @param {Dataset} dataset @param {Column} column @returns {Term} */
export function termFor({ rows }, column) {
  const shared = isIdentifier(column) && (column.distinct ?? Number(column.max) - Number(column.min)) < rows / 2;
  if (column.type === "text" || shared) return { kind: "random", column: column.name };
  if (!isContinuous(column)) return { kind: isAxis(column) ? "linear" : "category", column: column.name };
  const usual = Number(capabilities.terms.smooth.k.default);
  const k = Math.min(rows < 1000 ? 10 : usual, column.distinct ?? Infinity);
  return { kind: "smooth", column: column.name, ...(k < usual ? { k } : {}) };
}

/** The columns that can go with a term's first, with identifiers last. @param {Dataset} dataset @param {State} state @param {string} first @param {string} kind */
export function partners({ columns }, state, first, kind) {
  const taken = [first, ...withRoles(state)];
  const open = columns.filter((one) => isUsable(one) && !taken.includes(one.name));
  return open
    .filter((one) => kind === "interaction" || isAxis(one))
    .sort((a, b) => Number(isIdentifier(a)) - Number(isIdentifier(b)));
}

/** An intercept; or if the column has one, a slope on a number in the model. @param {Dataset} dataset @param {State} state @param {string} column @returns {Term} */
export function randomTerm(dataset, state, column) {
  const terms = termsOf(state);
  if (!terms.some((one) => one.kind === "random" && one.column === column && !one.slope))
    return { kind: "random", column };
  const curved = terms.filter(({ kind }) => !["random", "category"].includes(kind)).flatMap(columnsOf);
  const slope = partners(dataset, state, column, "random").find((one) => isNumber(one) && curved.includes(one.name));
  return { kind: "random", column, slope: slope?.name };
}

/** @param {Dataset} dataset @param {State} state @param {Term} term @param {string} kind @returns {Term} */
export function asKind(dataset, state, term, kind) {
  const [name, second] = columnsOf(term);
  if (KINDS.get(kind)?.takes.includes("with")) {
    const open = partners(dataset, state, name, kind);
    const used = termsOf(state).flatMap(columnsOf);
    const curved = open.filter((one) => isContinuous(one) && !isIdentifier(one));
    const other =
      open.find((one) => one.name === second) ?? curved.find((one) => used.includes(one.name)) ?? curved[0] ?? open[0];
    return { kind, [kind === "interaction" ? "terms" : "columns"]: [name, other.name] };
  }
  if (kind === "random") return randomTerm(dataset, state, name);
  return { kind, column: name, ...(kind === "periodic" ? { period: likelyPeriod(columnOf(dataset, name)) } : {}) };
}

/** Those of the first fit, if it was meant for this page and response.
 * @param {Dataset} dataset @param {State} state @param {Suggestion | undefined} suggestion */
export function suggestedTerms(dataset, state, suggestion) {
  if (suggestion?.method !== "additive" || suggestion.request.y !== state.y) return undefined;
  const x = JSON.stringify(suggestion.request.x);
  if (!isCensored(state)) return { x };
  return withTerms(listedTerms({ x }).map((term) => ({ ...term, kind: kindOf(dataset, term) })));
}

/** A first model: no more than the rows can bear, and no column that is mostly missing or merely numbers the rows or the subjects.
 * @param {Dataset} dataset @param {State} state @returns {Term[]}
 */
export function firstTerms(dataset, state) {
  const taken = [state.y, state.weights, state.trials, state.offset, subjectOf(state), ...followUpColumns(state)];
  const open = dataset.columns.filter((column) => isUsable(column) && !taken.includes(column.name));
  const good = open.filter(
    (column) =>
      column.missing <= MOST_MISSING * dataset.rows &&
      !isIdentifier(column) &&
      !FOLDS.test(column.name) &&
      (isAxis(column) || (column.distinct ?? Infinity) <= MOST_LABELS),
  );
  // Classes with no order each have their own effects.
  const { categorical, ordered } = familyOf(state);
  const links = categorical && !ordered ? Number(columnOf(dataset, state.y)?.distinct ?? 20) - 1 : 1;
  const room = Math.max(Math.floor(dataset.rows / 20 / links), 1);
  const continuous = good.filter(isContinuous);
  // Leaving out only the last one or two would look like a verdict on them.
  const smooths = continuous.slice(0, Math.min(continuous.length > SMOOTHS + 2 ? SMOOTHS : Infinity, room));
  const others = good.filter((column) => !isContinuous(column)).slice(0, Math.min(OTHERS, room));
  return (good.length ? [...smooths, ...others] : open.slice(0, 1)).map((column) => termFor(dataset, column));
}
