// The controls of one term.
/** @import { Spec } from "../ui/fields.js" */
import { PRESETS } from "../curve/request.js";
import { capabilities, familyOf } from "../lib/capabilities.js";
import { canGroup, columnOf, isAxis, isGrouping, isNumber } from "../lib/columns.js";
import { numeric } from "../response.js";
import { choice, columnChoice, entry } from "../ui/fields.js";
import { asKind, columnsOf, isPair, KINDS, kindOf, partners, termsOf, withTerms } from "./terms.js";

/** @typedef {{dataset: Dataset, store: {state: State}, index: number}} Place */

const HELP = new Map([
  ["k", "Caps how much it can bend."],
  ["df", "Fixes how much it bends."],
  ["degree", "3 is cubic."],
  ["continuity", "Derivatives that must match."],
  ["period", "It repeats after this. Days for dates, seconds for times."],
  ["preset", "At the percentiles that medical papers use."],
  ["baseline", "The level that the others are set against."],
  ["monotone", "Forbids a turn."],
  ["slope", "A slope for each level. For heights too, add a second random term."],
  ["by", "A curve for each level."],
  ["main_effects", "Automatic leaves out those that have terms of their own."],
]);

/** @param {Place} place @param {Term} term @param {Term[]} [added] */
const replaced = ({ store, index }, term, added = []) =>
  withTerms([...termsOf(store.state).with(index, term), ...added]);

/** @param {Place} place @returns {Field} */
export function kindField(place) {
  const { dataset, store, index } = place;
  const term = () => termsOf(store.state)[index];
  const [name] = columnsOf(term());
  const column = columnOf(dataset, name);
  const kinds = [...KINDS].filter(([kind, { takes }]) => {
    if (kind === kindOf(dataset, term())) return true;
    if (kind === "truncated-power") return false;
    if (kind !== "linear" && !capabilities.methods.additive.terms.includes(kind)) return false;
    if (kind === "random") return column && canGroup(column);
    if (column?.type === "text") return false;
    if (takes.includes("with") && !partners(dataset, store.state, name, kind).length) return false;
    if (kind === "category") return column?.distinct !== undefined || column?.type === "category";
    return kind === "interaction" || (column && isAxis(column));
  });
  return choice(
    {
      key: `kind-${index}`,
      label: term().name ?? columnsOf(term()).join(term().by == null ? " × " : " by "),
      value: () => kindOf(dataset, term()),
      changes: (kind) => replaced(place, asKind(dataset, store.state, term(), kind)),
    },
    kinds.map(([kind, { name }]) => [kind, name]),
  );
}

/** @param {Place} place @returns {Field[]} */
export function optionFields(place) {
  const { dataset, store, index } = place;
  const term = () => termsOf(store.state)[index];
  const kind = kindOf(dataset, term());
  const [first] = columnsOf(term());
  /** @param {keyof Term} key @param {string} label
   * @param {Partial<Term>} [reset] What else a change clears. @param {(text: string) => unknown} [read] @returns {Spec}
   */
  const spec = (key, label, reset, read = (text) => text || undefined) => ({
    key: `${key}-${index}`,
    label,
    help: HELP.get(key),
    value: () => String(term()[key] ?? ""),
    changes: (text) => replaced(place, { ...term(), kind, ...reset, [key]: read(text) }),
  });
  /** @param {keyof Term} key @param {string} label @param {Partial<Term>} [reset] @param {string} [placeholder] */
  const amount = (key, label, reset, placeholder) =>
    entry(
      { ...spec(key, label, reset, numeric), half: true, range: () => capabilities.terms[kind][key] },
      { placeholder, step: "any" },
    );
  /** Each level's smooth is centred, so the levels' own heights need a term too. @param {string} by */
  const varied = (by) => {
    const has = termsOf(store.state).some((one) => one.kind === "category" && one.column === by);
    return replaced(place, { ...term(), by: by || undefined }, by && !has ? [{ kind: "category", column: by }] : []);
  };
  /** One that is set stays, so that it can be cleared. @param {State} state */
  const directed = (state) => !familyOf(state).categorical || Boolean(term()?.monotone);
  const levels = columnOf(dataset, first)?.levels ?? [];
  const groupings = partners(dataset, store.state, first, "interaction").filter(isGrouping);
  /** @type {Record<string, () => Field | []>} */
  const fields = {
    k: () => (Array.isArray(term().k) ? [] : amount("k", "Knots (k)")),
    df: () => amount("df", "df", { preset: undefined, knots: undefined }),
    degree: () => amount("degree", "Degree", { continuity: undefined }),
    continuity: () => amount("continuity", "Continuity", {}, "Degree − 1"),
    period: () => amount("period", "Period", { monotone: undefined }, kind === "smooth" ? "None" : ""),
    slope: () =>
      columnChoice(
        spec("slope", "Slope on"),
        partners(dataset, store.state, first, kind).filter(isNumber),
        "None: a height for each",
      ),
    preset: () => choice(spec("preset", "Knots", { df: undefined, knots: undefined }), PRESETS),
    baseline: () =>
      levels.length ? choice(spec("baseline", "Baseline"), /** @type {Options} */ (levels.map((l) => [l, l]))) : [],
    monotone: () =>
      choice({ ...spec("monotone", "Direction", { period: undefined }), half: true, when: directed }, [
        ["", "Any"],
        ["increasing", "Increasing"],
        ["decreasing", "Decreasing"],
      ]),
    by: () =>
      columnChoice(
        { ...spec("by", "By"), half: true, changes: varied },
        groupings.filter((column) => column.type === "category" || (column.distinct ?? 0) <= 12),
        "None",
      ),
    main_effects() {
      const both = columnsOf(term());
      const read = (/** @type {string} */ text) => (text ? JSON.parse(text) : undefined);
      const value = (held = term().main_effects) =>
        held ? JSON.stringify(both.filter((one) => held.includes(one))) : "";
      return choice({ ...spec("main_effects", "Main effects", {}, read), value: () => value() }, [
        ["", "Automatic"],
        ["[]", "Neither: a pure interaction"],
        .../** @type {Options} */ (both.map((one) => [value([one]), `Only ${one}`])),
        [value(both), "Both"],
      ]);
    },
    with: () =>
      !isPair(term())
        ? []
        : columnChoice(
            {
              ...spec("columns", "With"),
              changes: (other) =>
                replaced(place, {
                  ...term(),
                  full: undefined,
                  main_effects: term().main_effects?.length === 0 ? [] : undefined,
                  name: undefined,
                  [kind === "interaction" ? "terms" : "columns"]: [term().terms?.[0] ?? first, other],
                }),
              help: kind === "interaction" ? "The product alone. Add each column as a term too." : "",
              value: () => columnsOf(term())[1],
            },
            partners(dataset, store.state, first, kind),
          ),
  };
  return KINDS.get(kind)?.takes.flatMap((setting) => fields[setting]()) ?? [];
}
