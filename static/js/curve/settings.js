import { termsOf } from "../additive/terms.js";
import { followUpColumns, isCensored } from "../family/follow-up.js";
import { allows, capabilities, familyOf, takesResponse } from "../lib/capabilities.js";
import { canGroup, columnOf, isAxis, isGrouping, isIdentifier, isResponse, likelyPeriod } from "../lib/columns.js";
import { coverageField, familyFields, responseField, weightsSection, withResponse } from "../response.js";
import { choice, columnChoice, entry, toggle } from "../ui/fields.js";
import { smoothsElsewhere } from "./censored.js";
import { fitterOf, isSmoothing, METHODS, PRESETS, rangeOf, takes } from "./request.js";

/** @type {Options} */
export const CRITERIA = [
  ["reml", "REML"],
  ["gcv", "GCV"],
  ["loocv", "Leave-one-out"],
];

/** @param {Dataset} dataset @param {State} state @param {Suggestion | undefined} suggestion @returns {State} */
export function defaults(dataset, state, suggestion) {
  const { x, by } = suggestion?.request ?? {};
  const taken = [state.y, state.trials, ...followUpColumns(state)];
  if (typeof x === "string" && !taken.includes(x)) return { x, by: taken.includes(by) ? "" : by };
  if (suggestion?.method === "regression-spline") {
    const [{ column, kind, df }, log] = [Object(x), suggestion.request.log_axes && "yes"];
    return { x: column, method: kind, term_df: df && String(df), log_x: log, log_y: log };
  }
  const curved = isCensored(state) && termsOf({ x: JSON.stringify(x) }).find(({ kind }) => kind === "smooth");
  if (curved && !taken.includes(curved.column)) return { x: curved.column };
  const axes = dataset.columns.filter((column) => isAxis(column) && !taken.includes(column.name));
  const measured = axes.filter((column) => !isIdentifier(column));
  const first = termsOf({ x: JSON.stringify(x) }).map(({ column }) => column);
  const found = measured.find(({ name }) => first.includes(name)) ?? measured.find(({ distinct }) => !distinct);
  return { x: (found ?? measured[0] ?? axes[0])?.name };
}

/** @param {State} state @returns {Options} */
const methodsFor = (state) =>
  [...METHODS]
    .filter(([kind]) => !kind || capabilities.methods["regression-spline"].terms.includes(kind))
    .filter(([method]) => method === (state.method ?? "") || takesResponse(fitterOf({ method }), state))
    .map(([key, { name }]) => [key, name]);

/** @param {State} state @returns {Options} */
function criteriaFor(state) {
  const rules = CRITERIA.filter(([rule]) => allows("smoothing-spline", state, "select", rule));
  return state.df ? [...rules, ["hand", "Set by hand"]] : rules;
}

/** @param {State} state @returns {Options} */
function continuities(state) {
  const range = rangeOf(state, "degree");
  const degree = Math.min(Number(state.degree || range.default), Number(range.at_most));
  const orders = Array.from({ length: degree }, (_, i) => degree - 1 - i);
  /** @param {number} order */
  const name = (order) => (order ? `Up to derivative ${order}` : "Value only");
  /** @type {Options} */
  const options = orders.map((order) => [String(order), name(order)]);
  return [...options, ["-1", "None: may jump"]];
}

/** Choosing the other axis's column swaps the two, where both can take the other's place.
 * @param {Dataset} dataset @param {State} state @param {State} change @returns {State}
 */
function withAxes(dataset, state, change) {
  let { x, y } = { ...state, ...change };
  if (x === y) {
    const [oldX, oldY] = [columnOf(dataset, state.x), columnOf(dataset, state.y)];
    if (change.x) y = oldX && isResponse(oldX) ? oldX.name : "";
    else x = oldY && isAxis(oldY) ? oldY.name : "";
  }
  return {
    x,
    df: "",
    ...(x === state.x ? {} : { knots: "", boundary: "", period: "", log_x: "" }),
    ...(y === state.y ? {} : { ...withResponse(dataset, y), log_y: "" }),
    by: state.by === x || state.by === y ? "" : state.by,
  };
}

const dfField = () =>
  entry(
    { key: "df", label: "df", help: "Sets every group’s smoothness by hand.", when: isSmoothing },
    { min: "2", step: "any", placeholder: "Auto" },
  );

/** A setting that some kinds of term take. A change empties those that it `clears`.
 * @param {string} key @param {string} label @param {string} help @param {string[]} clears
 */
const setting = (key, label, help, ...clears) => ({
  key,
  label,
  help,
  when: (/** @type {State} */ state) => takes(state, key === "term_df" ? "knots" : key),
  changes: (/** @type {string} */ value) => ({ [key]: value, ...Object.fromEntries(clears.map((one) => [one, ""])) }),
});

/** Those of a regression spline. @param {Dataset} dataset @param {boolean} many */
function termFields(dataset, many) {
  const preset = setting(
    "preset",
    "Preset",
    "Knots at the percentiles that medical papers use.",
    "knots",
    "boundary",
    "term_df",
  );
  const period = setting("period", "Period", "In units of x: days for dates, seconds for times.");
  const degree = setting("degree", "Degree", "3 is cubic.", "continuity");
  const df = setting("term_df", "Term’s df", "More bends more.", "knots", "preset");
  const placing = `${many ? "Type" : "Drag them on the plot, or type"} them with commas. A df puts them at quantiles.`;
  const boundary = setting("boundary", "Boundary knots", "The curve is straight beyond these two.", "preset");
  /** @param {State} state */
  const value = (state) => state.period || String(likelyPeriod(columnOf(dataset, state.x)));
  return [
    choice(preset, PRESETS),
    entry({ ...period, value }, { min: "0", step: "any" }),
    entry({ ...degree, half: true, range: (state) => rangeOf(state, "degree") }),
    entry({ ...df, half: true, range: (state) => rangeOf(state, "df") }),
    choice(setting("continuity", "Continuity at the knots", "How smoothly the pieces must join."), continuities),
    entry(setting("knots", "Knots", placing, "term_df", "preset"), { type: "text" }),
    entry(boundary, { type: "text", placeholder: "The ends of the data" }),
  ];
}

/** They change the plot, and not the fit. @param {Dataset} dataset */
export const logFields = (dataset) => [
  toggle({
    key: "log_x",
    label: "Log x",
    when: ({ x }) => columnOf(dataset, x)?.type === "number" && Number(columnOf(dataset, x)?.max) > 0,
  }),
  toggle({
    key: "log_y",
    label: "Log y",
    when: (state) =>
      !isCensored(state) &&
      (Boolean(state.log_y) || (!familyOf(state).binary && Number(columnOf(dataset, state.y)?.max) > 0)),
  }),
];

/** @param {Dataset} dataset @param {{state: State}} store
 * @param {boolean} [many] For the Groups page, which needs a group, and has no slider, handles or derivative.
 * @returns {Section[]}
 */
export function sections(dataset, store, many = false) {
  const { columns } = dataset;
  const data = [
    responseField(dataset, (y) => withAxes(dataset, store.state, { y })),
    columnChoice(
      { key: "x", label: "Predictor (x)", changes: (x) => withAxes(dataset, store.state, { x }) },
      columns.filter(isAxis),
      undefined,
      followUpColumns,
    ),
    columnChoice(
      {
        key: "by",
        label: "Group",
        help: `One curve for each of its values.${many ? "" : " For a column with very many, use the Groups tab."}`,
        changes: (by) => ({ by, df: "" }),
      },
      columns.filter(many ? canGroup : isGrouping),
      many ? undefined : "None",
      followUpColumns,
    ),
    ...familyFields(dataset, { df: "" }, (state) => [fitterOf(state), "regression-spline"]),
  ];
  const method = [
    choice(
      {
        key: "method",
        label: "Method",
        help: "A smoothing spline finds its own shape. The others take yours.",
        // A periodic spline's knots lie within one period, and so mean something else.
        changes: (method) => ([method, store.state.method].includes("periodic") ? { method, knots: "" } : { method }),
      },
      methodsFor,
    ),
    smoothsElsewhere,
    ...termFields(dataset, many),
  ];
  const band = [
    choice(
      {
        key: "select",
        label: "Smoothness",
        help: "The rule that picks the df. REML is the steadiest.",
        when: isSmoothing,
        value: (state) => (state.df ? "hand" : (state.select ?? "")),
        changes: (select) => ({ select, df: "" }),
      },
      criteriaFor,
    ),
    ...(many ? [dfField()] : []),
    coverageField(fitterOf),
    choice(
      { key: "band", label: "Band", help: "The Bayesian band allows for the bias of smoothing.", when: isSmoothing },
      [
        ["", "Bayesian"],
        ["frequentist", "Frequentist"],
      ],
    ),
  ];
  const derivative = choice(
    { key: "derivative", label: "Derivative", help: "Adds a plot of how fast the curve changes.", when: isSmoothing },
    [
      ["", "None"],
      ["1", "First: the slope"],
      ["2", "Second: the curvature"],
    ],
  );
  return [
    { title: "Data", fields: data },
    { title: "Model", fields: method },
    {
      title: "Smoothness and band",
      fields: many ? band : [...band, derivative],
      unfolded: (state) =>
        Boolean(state.select || (many && state.df) || state.coverage || state.band || state.derivative),
    },
    weightsSection(dataset, fitterOf),
  ];
}
