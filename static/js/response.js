// The settings that every fit shares: the response, its family, weights, trials and offset.

import { followUpRequest, isCensored } from "./family/follow-up.js";
import { statusField, statusOptions } from "./family/follow-up-fields.js";
import { levelsField, levelsOf } from "./family/levels.js";
import { allows, capabilities, familyOf } from "./lib/capabilities.js";
import { columnOf, isClasses, isDated, isNumber, isResponse, isTwoValued, outcomes } from "./lib/columns.js";
import { percent } from "./lib/format.js";
import { noiseRequest } from "./noise/request.js";
import { whereOf } from "./rows/where.js";
import { choice, columnChoice, toggle } from "./ui/fields.js";

const COVERAGES = ["0.5", "0.8", "0.9", "0.95", "0.99"];

/** By its type alone. The server then has a closer look. @param {Column | undefined} column */
const familyFor = (column) =>
  isTwoValued(column) ? capabilities.binary_family : isClasses(column) ? capabilities.classes_family : "";

/** What choosing a response changes. @param {Dataset} dataset @param {string | undefined} y @returns {State} */
export const withResponse = (dataset, y) => ({
  y,
  family: familyFor(columnOf(dataset, y)),
  event: "",
  levels: "",
  trials: "",
});

/** @param {Dataset} dataset @param {(y: string) => State} changes */
export const responseField = (dataset, changes) =>
  columnChoice(
    { key: "y", label: "Response (y)", called: (state) => (isCensored(state) ? "Time (y)" : "Response (y)"), changes },
    dataset.columns.filter((column) => isResponse(column) || isDated(column)),
    undefined,
    (state) => (isCensored(state) ? [] : dataset.columns.filter(isDated).map(({ name }) => name)),
  );

/** Those that one of the methods takes. One that came with the address stays, beside its refusal.
 * @param {string[]} methods @param {State} state @returns {Options}
 */
const familyOptions = (methods, state) =>
  Object.entries(capabilities.families)
    .filter(([family, own]) => own === familyOf(state) || methods.some((method) => allows(method, { family })))
    .map(([name, { title, response }]) => [name === capabilities.default_family ? "" : name, `${title}: ${response}`]);

/** @param {Dataset} dataset @param {State} reset What else a change makes obsolete.
 * @param {(state: State) => string[]} methods Those that a change of family may lead to.
 */
export function familyFields(dataset, reset, methods) {
  /** @param {State} state */
  const events = (state) =>
    familyOf(state).binary && !state.trials ? outcomes(columnOf(dataset, state.y)).reverse() : [];
  return [
    choice(
      {
        key: "family",
        label: "Family",
        help: "What kind of thing the response is.",
        changes: (family) => ({ ...reset, family, event: "", trials: "" }),
      },
      (state) => familyOptions(methods(state), state),
    ),
    statusField(dataset),
    choice(
      {
        key: "event",
        label: "Event",
        help: "The value whose chance is fitted.",
        when: (state) => isCensored(state) || events(state).length > 0,
      },
      (state) => (isCensored(state) ? statusOptions(dataset, state) : events(state).map((value) => [value, value])),
    ),
    levelsField,
  ];
}

/** @param {Dataset} dataset @param {(state: State) => string} method @returns {Section} */
export function weightsSection(dataset, method) {
  /** One that is set stays, so that it can be cleared. @param {State} state */
  const when = (state) => Boolean(state.offset) || allows(method(state), state, "offset");
  /** @param {State} state */
  const counted = (state) => Boolean(state.trials) || allows(method(state), state, "trials");
  /** A count of events cannot be fitted without its trials. @param {State} state */
  const needsTrials = (state) => counted(state) && !isTwoValued(columnOf(dataset, state.y));
  const numbers = dataset.columns.filter(isNumber);
  return {
    title: "Weights and offset",
    unfolded: (state) => Boolean(state.weights || state.trials || state.offset) || needsTrials(state),
    fields: [
      columnChoice(
        { key: "weights", label: "Weights", help: "Precisions, or the trials behind a proportion." },
        numbers,
        "None",
      ),
      columnChoice(
        {
          key: "trials",
          label: "Trials",
          help: "If y counts the events among so many tries.",
          when: counted,
          changes: (trials) => ({ trials, event: "" }),
        },
        numbers,
        "None",
      ),
      toggle({ key: "failures", label: "That column counts the failures", when: (state) => Boolean(state.trials) }),
      columnChoice(
        { key: "offset", label: "Offset", help: "Added to the link, such as a log exposure.", when },
        numbers,
        "None",
      ),
      toggle({ key: "log_offset", label: "Take its logarithm", when: (state) => Boolean(state.offset) }),
    ],
  };
}

/** @param {string} method @param {State} state */
export const coverageOf = (method, state) =>
  state.coverage || String(capabilities.methods[method].numbers.coverage.default);

/** @param {(state: State) => string} method */
export function coverageField(method) {
  /** @param {State} state */
  const value = (state) => coverageOf(method(state), state);
  return choice(
    { key: "coverage", label: "Coverage", help: "How often a band should hold the truth.", value },
    (state) => [...new Set([...COVERAGES, value(state)])].map((one) => [one, percent(Number(one))]),
  );
}

/** The value of the offset's column that adds nothing to the link. @param {State} state */
export const neutralOffset = (state) => (state.log_offset ? 1 : 0);

/** An empty setting is left out of the request; zero is a value. @param {string | undefined} text */
export const numeric = (text) => (text ? Number(text) : undefined);

/** @param {Dataset} dataset @param {State} state @returns {Payload} */
export function responseRequest(dataset, state) {
  if (!state.y) throw new Error("Choose a response.");
  const labelled = columnOf(dataset, isCensored(state) ? state.status : state.y);
  const event = labelled?.type === "number" ? numeric(state.event) : state.event || undefined;
  return {
    data: dataset.id,
    where: whereOf(state),
    missing: state.missing || undefined,
    y: state.y,
    family: state.family || undefined,
    event,
    ...followUpRequest(dataset, state),
    levels: levelsOf(state),
    weights: state.weights || undefined,
    [state.failures ? "failures" : "trials"]: state.trials || undefined,
    offset: state.offset || undefined,
    log_offset: Boolean(state.offset && state.log_offset) || undefined,
    noise: noiseRequest(state),
  };
}
