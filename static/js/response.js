// The settings that every fit shares: the response, its family, weights and offset.
import { columnOf, isNumber, isTwoValued, outcomes } from "./lib/columns.js";
import { percent } from "./lib/format.js";
import { whereOf } from "./rows/where.js";
import { choice, columnChoice } from "./ui/fields.js";

const COVERAGES = ["0.5", "0.8", "0.9", "0.95", "0.99"];

/** What choosing a response changes. @param {Dataset} dataset @param {string | undefined} y @returns {State} */
export const withResponse = (dataset, y) => ({
  y,
  family: isTwoValued(columnOf(dataset, y)) ? "binomial" : "",
  event: "",
});

/** @param {Dataset} dataset @param {State} reset What else a change makes obsolete. */
export function familyFields(dataset, reset) {
  /** @param {State} state */
  const events = (state) => (state.family === "binomial" ? outcomes(columnOf(dataset, state.y)).reverse() : []);
  return [
    choice(
      {
        key: "family",
        label: "Family",
        help: "What kind of thing the response is.",
        changes: (family) => ({ ...reset, family, event: "" }),
      },
      [
        ["", "Gaussian: a measurement"],
        ["binomial", "Binomial: a yes or no"],
        ["poisson", "Poisson: a count"],
      ],
    ),
    choice(
      {
        key: "event",
        label: "Event",
        help: "The value whose probability is fitted.",
        when: (state) => events(state).length > 0,
      },
      (state) => events(state).map((value) => [value, value]),
    ),
  ];
}

/** @param {Dataset} dataset @returns {Section} */
export function weightsSection(dataset) {
  const numbers = dataset.columns.filter(isNumber);
  return {
    title: "Weights and offset",
    unfolded: (state) => Boolean(state.weights || state.offset),
    fields: [
      columnChoice(
        { key: "weights", label: "Weights", help: "Precisions, or the trials behind a proportion." },
        numbers,
        "None",
      ),
      columnChoice(
        { key: "offset", label: "Offset", help: "Added to the link, such as a log exposure." },
        numbers,
        "None",
      ),
    ],
  };
}

export const coverageField = () =>
  choice(
    {
      key: "coverage",
      label: "Coverage",
      help: "How often a band should hold the truth.",
      value: (state) => state.coverage || "0.95",
    },
    (state) => [...new Set([...COVERAGES, state.coverage || "0.95"])].map((value) => [value, percent(Number(value))]),
  );

/** An empty setting is left out of the request; zero is a value. @param {string | undefined} text */
export const numeric = (text) => (text ? Number(text) : undefined);

/** @param {Dataset} dataset @param {State} state @returns {Payload} */
export function responseRequest(dataset, state) {
  if (!state.y) throw new Error("Choose a response.");
  const event = columnOf(dataset, state.y)?.type === "number" ? numeric(state.event) : state.event || undefined;
  return {
    data: dataset.id,
    where: whereOf(state),
    y: state.y,
    family: state.family || undefined,
    event,
    weights: state.weights || undefined,
    offset: state.offset || undefined,
  };
}
