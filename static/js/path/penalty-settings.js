// The controls of the penalty, of single terms, and of the solver.
/** @import { TermSettings } from "./penalty.js" */
import { allows } from "../lib/capabilities.js";
import { choice, entry, toggle } from "../ui/fields.js";
import { isLars, POWERS, penaltiesFor, penaltyOf, selects, solversFor, termFields, termSettings } from "./penalty.js";
import { chosen } from "./predictors.js";

const LISTED = 1000;
const SHARE = { min: "0", max: "1", step: "0.05" };

/** @param {string} kind */
const is = (kind) => (/** @type {State} */ state) => penaltyOf(state)[0] === kind;

/** A setting of one kind of penalty. @param {string} kind @param {string} key @param {string} label @param {string} help */
const of = (kind, key, label, help) => ({ key, label, help, when: is(kind) });

/** @returns {Field[]} */
export const penaltyFields = () => [
  choice({ key: "penalty", label: "Penalty", help: "The lasso drops columns. Ridge shrinks them all." }, penaltiesFor),
  entry(of("elastic-net", "alpha", "Mix (α)", "0 is ridge, and 1 is the lasso."), { ...SHARE, placeholder: "0.5" }),
  entry(of("lq", "q", "Power (q)", "Above 0, up to 2. Of several, the best is found."), {
    type: "text",
    placeholder: POWERS,
  }),
  entry(
    of(
      "group-lasso",
      "within",
      "Sparsity within groups (α)",
      "A category or a spline is a group. Make others under Single terms.",
    ),
    { ...SHARE, placeholder: "0" },
  ),
  toggle(
    of("group-lasso", "orthonormalize", "Orthonormalise each group", "The fit then ignores how a group is coded."),
  ),
  choice(of("tikhonov", "difference", "Penalise", "Of coefficients, in the order of the columns."), [
    ["", "First differences"],
    ["2", "Second differences"],
    ["3", "Third differences"],
    ["matrix", "A given matrix"],
  ]),
  entry(
    {
      key: "matrix",
      label: "Matrix (Γ)",
      help: "A number for each column, and ; between rows.",
      when: (state) => is("tikhonov")(state) && state.difference === "matrix",
    },
    { type: "text", placeholder: "1, -1, 0; 0, 1, -1" },
  ),
  entry(of("lars-stagewise", "step", "Step", "In units of y for one SD of a column."), {
    min: "0",
    step: "any",
    placeholder: "The limit of small steps",
  }),
];

/** @param {Dataset} dataset @param {{state: State}} store @returns {Section} */
export function termsSection(dataset, store) {
  /** @param {State} state */
  function termOf(state) {
    const names = chosen(dataset, state);
    return names.find((name) => name === state.term) ?? names[0];
  }
  /** @param {keyof TermSettings} key @param {string} label @param {string} [help] */
  const spec = (key, label, help) => ({
    key,
    label,
    help,
    when: (/** @type {State} */ state) => termFields(state).includes(key),
    value: (/** @type {State} */ state) => termSettings(state).get(termOf(state))?.[key] ?? "",
    changes(/** @type {string} */ value) {
      const [settings, term] = [termSettings(store.state), termOf(store.state)];
      settings.set(term, { ...settings.get(term), [key]: value || undefined });
      const kept = [...settings].filter(([, own]) => Object.values(own).some(Boolean));
      return { terms: kept.length ? JSON.stringify(kept) : "" };
    },
  });
  /** @param {State} state @returns {Options} */
  function terms(state) {
    const [settings, fields] = [termSettings(state), termFields(state)];
    return chosen(dataset, state)
      .slice(0, LISTED)
      .map((name) => {
        const own = fields.flatMap((key) => (settings.get(name)?.[key] ? [`${key} ${settings.get(name)?.[key]}`] : []));
        return [name, own.length ? `${name}: ${own.join(", ")}` : name];
      });
  }
  return {
    title: "Single terms",
    when: (state) => termFields(state).length > 0,
    unfolded: (state) => Boolean(state.terms),
    fields: [
      choice({ key: "term", label: "Term" }, terms),
      entry(spec("factor", "Penalty factor", "0 keeps the term in."), { min: "0", step: "any", placeholder: "1" }),
      choice(spec("sign", "Sign", "Forbids an effect in the other direction."), [
        ["", "Either"],
        ["positive", "Positive or 0"],
        ["negative", "Negative or 0"],
      ]),
      entry(spec("group", "Group", "Terms with one name here enter together."), {
        type: "text",
        placeholder: "Its own",
      }),
    ],
  };
}

/** @returns {Section[]} */
export const expertSections = () => [
  {
    title: "Refinements",
    when: (state) => !isLars(state) && !is("tikhonov")(state) && allows("path", state, "adaptive"),
    unfolded: (state) => Boolean(state.adaptive || state.relax || state.stability),
    fields: [
      choice({ key: "adaptive", label: "Adaptive", help: "Penalises less what a first fit finds large." }, [
        ["", "Off"],
        ["1", "Power 1"],
        ["2", "Power 2"],
      ]),
      choice(
        { key: "relax", label: "Relaxed", help: "Refits the selected columns with less penalty.", when: selects },
        [
          ["", "Off"],
          ["0", "No penalty"],
          ["0.5", "Half the penalty"],
          ["cv", "By cross-validation"],
        ],
      ),
      toggle({
        key: "stability",
        label: "Show which choices are luck",
        help: "Repeats the selection on halves of the rows.",
        when: selects,
      }),
    ],
  },
  {
    title: "Solver",
    when: (state) => !isLars(state) && allows("path", state, "trace"),
    unfolded: (state) => Boolean(state.solver || state.trace),
    fields: [
      choice({ key: "solver", label: "Algorithm", help: "All reach the same optimum." }, solversFor),
      toggle({ key: "trace", label: "Show the way to the optimum", help: "Plots each solver’s progress." }),
    ],
  },
];
