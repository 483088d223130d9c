// The filter on rows. In the URL, `where` is the API's own list of clauses, as JSON.
import { columnOf } from "../lib/columns.js";
import { joined, prose } from "../lib/format.js";
import { cellText } from "../lib/times.js";

const TESTS = /** @type {const} */ ([
  ["at_least", "at least"],
  ["above", "above"],
  ["at_most", "at most"],
  ["below", "below"],
]);

/** A filter that cannot be read must not pass for no filter. @param {State} state @returns {Clause[]} */
export function clausesOf({ where }) {
  try {
    return JSON.parse(where || "[]").map((/** @type {Clause} */ clause) => ({ ...clause }));
  } catch {
    throw new Error("The filter in this address is damaged. Use the whole link, or press Use all rows.");
  }
}

/** @param {Clause[]} clauses @returns {State} */
export const withClauses = (clauses) => ({ where: clauses.length ? JSON.stringify(clauses) : "" });

/** @param {Clause} clause */
export const conditionsOf = (clause) => (clause.not ? clause.not : clause.any ? clause.any : [clause]);

/** Those that are ready to be sent: one that has a column and no test yet is still being written. @param {State} state */
const activeClauses = (state) =>
  clausesOf(state).filter((clause) => conditionsOf(clause).every((one) => Object.keys(one).length > 1));

/** The request's field. @param {State} state */
export const whereOf = (state) => (activeClauses(state).length ? activeClauses(state) : undefined);

/** @param {Dataset} dataset @param {Condition} condition */
function conditionText(dataset, condition) {
  /** @param {unknown} cell */
  const text = (cell) => cellText(columnOf(dataset, condition.column), cell);
  const tests = TESTS.flatMap(([key, words]) => (condition[key] == null ? [] : `${words} ${text(condition[key])}`));
  const range = condition.at_least != null && condition.at_most != null && tests.length === 2;
  const parts = [
    ...(condition.in ? [`${condition.in.length > 1 ? "one of " : ""}${joined(condition.in.map(text), 20)}`] : []),
    ...(range ? [`from ${text(condition.at_least)} to ${text(condition.at_most)}`] : tests),
    ...(condition.missing == null ? [] : [condition.missing ? "missing" : "not missing"]),
  ];
  return `${condition.column} is ${parts.join(" and ")}`;
}

/** @param {Dataset} dataset @param {Clause} clause */
export const clauseText = (dataset, clause) =>
  conditionsOf(clause)
    .map((condition) => conditionText(dataset, condition))
    .join(clause.any ? " or " : " and ");

/** The whole filter as sentences. @param {Dataset} dataset @param {State} state */
export function filterText(dataset, state) {
  const [kept, left] = [false, true].map((out) =>
    activeClauses(state)
      .filter(({ not }) => Boolean(not) === out)
      .map((clause) => clauseText(dataset, clause)),
  );
  return prose(
    kept.length && `Only rows where ${kept.join(", and where ")} were kept.`,
    left.length && `Rows where ${left.join(", or where ")} were left out.`,
  );
}
