// The chance of the event by given times, along the curve or for each level of another column.

import { heldAt } from "../answers/words.js";
import { saveCsv } from "../export/csv.js";
import { canBeStatus, horizonsOf, statusValues, usualHorizon } from "../family/follow-up.js";
import { horizonsField } from "../family/follow-up-fields.js";
import { columnOf } from "../lib/columns.js";
import { button, div, el, footnote } from "../lib/dom.js";
import { percent, prose } from "../lib/format.js";
import { cellText } from "../lib/times.js";
import { choice } from "../ui/fields.js";
import { Gallery } from "../ui/gallery.js";
import { warningMessages } from "../ui/messages.js";
import { numeric, table } from "../ui/table.js";
import { Fold } from "./fold.js";
import { rivalEndings } from "./words.js";

/** @param {Value | undefined} share */
const chance = (share) => (share == null ? "–" : `${(100 * share).toFixed(1)}%`);

/** A few round values within the curve. @param {Cell[]} x @returns {Cell[]} */
function marksOn(x) {
  if (typeof x[0] !== "number") return [0, 1, 2, 3, 4].map((i) => x[Math.round((i * (x.length - 1)) / 4)]);
  const [low, high] = [x[0], Number(x.at(-1))];
  const unit = 10 ** Math.floor(Math.log10((high - low) / 7));
  const step = unit * Number([1, 2, 5, 10].find((one) => (high - low) / (one * unit) <= 7));
  const [first, last] = [Math.ceil(low / step), Math.floor(high / step)];
  return Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

/** Those to give risks at. None, if they are not known. @param {Column} column @param {CoxFit} fit @returns {Cell[]} */
function valuesOf(column, { along, curve, ratios, kaplan_meier }) {
  const compared = (ratios ?? []).filter((one) => one.column === column.name);
  if (compared[0]?.kind === "level") return [compared[0].against, ...compared.map(({ value }) => value)];
  if (kaplan_meier?.by === column.name) return kaplan_meier.curves.map(({ level }) => level);
  if (statusValues(column).length === column.distinct && canBeStatus(column)) return statusValues(column);
  if (column.name === along) return marksOn(curve?.x ?? []);
  return compared.length && column.type === "number" ? marksOn([Number(column.min), Number(column.max)]) : [];
}

/** A row for each value and horizon. @param {string} name @param {Cell[]} values @param {Risk[]} risks @returns {Sheet} */
const riskSheet = (name, values, risks) => [
  [name, "horizon", "risk", "lower", "upper"],
  ...values.flatMap((value, i) =>
    risks.map(({ horizon, estimate, lower, upper }) => [value, horizon, estimate[i], lower?.[i], upper?.[i]]),
  ),
];

/** @param {Dataset} dataset @param {Store} store @param {(state: State) => Call} request The page's. */
export function riskFold(dataset, store, request) {
  /** The columns that the table can run over. @type {string[]} */
  let names = [];
  const fields = [
    horizonsField("risk-horizons", (state) => usualHorizon(dataset, state)),
    choice({ key: "risk_for", label: "For each", when: () => names.length > 0 }, () => names.map((one) => [one, one])),
  ].map((field) => field(store.set));
  const fold = new Fold("risk", "Risk", store, [div("fields", ...fields.map(({ node }) => node))]);
  const [words, plots] = [div("sentences"), new Gallery("risk")];
  fold.body.append(div("beside", words, plots.node));

  /** @param {CoxFit} fit @param {State} state @param {string} name @param {Cell[]} values */
  function parts(fit, state, name, values) {
    const risks = fit.predictions?.risks ?? [];
    const headings = risks.map(({ horizon }) => `By ${state.y} = ${cellText(columnOf(dataset, state.y), horizon)}`);
    const rows = values.map((value, i) => [
      cellText(columnOf(dataset, name), value),
      ...risks.map(({ estimate, lower, upper }) =>
        el("span", {}, chance(estimate[i]), " ", el("small", {}, `(${chance(lower?.[i])} to ${chance(upper?.[i])})`)),
      ),
    ]);
    const save = () => saveCsv(`${dataset.name} Risks`, riskSheet(name, values, risks));
    return [
      el(
        "p",
        {},
        `The chance that ${state.status} is ${fit.event} by each time, with a ${percent(fit.coverage)} interval.`,
      ),
      table("Risks", [name, ...numeric(...headings)], rows),
      footnote(prose(heldAt(dataset, { ...fit.held, ...fit.reference }, name), rivalEndings(dataset, state))),
      div("tools", button("Risks (CSV)", save)),
    ];
  }

  /** @param {CoxFit} own @param {State} state */
  function draw(own, state) {
    const name = names.find((one) => one === state.risk_for) ?? names[0];
    const column = /** @type {Column} */ (columnOf(dataset, name));
    const values = valuesOf(column, own).map((value) => (column.type === "number" ? Number(value) : value));
    const row = { ...(state.offset && { [state.offset]: 0 }), ...own.held, ...own.reference };
    const fixed = Object.entries(row).map(([key, cell]) => [key, values.map(() => cell)]);
    const at = { ...Object.fromEntries(fixed), [name]: values };
    function call() {
      const { route, body } = request(state);
      const horizons = horizonsOf(dataset, { ...state, horizons: state.horizons || usualHorizon(dataset, state) });
      return { route, body: { ...body, at, horizons } };
    }
    fold.ask(call, (fit) => {
      const fresh = fit.warnings.filter(({ message }) => own.warnings.every((old) => old.message !== message));
      words.replaceChildren(...parts(fit, state, name, values), ...warningMessages(fresh));
      const figure = name === fit.along && fit.figures?.risks;
      plots.show(figure ? [{ title: `Risk by ${name}`, figure, caption: "" }] : []);
    });
  }

  /** @param {CoxFit} fit @param {State} state */
  function show(fit, state) {
    const columns = Object.keys({ ...fit.reference, ...fit.held }).flatMap((name) => columnOf(dataset, name) ?? []);
    names = columns.filter((column) => valuesOf(column, fit).length).map(({ name }) => name);
    if (!names.length) return fold.hide();
    for (const field of fields) field.show(state);
    fold.show(state, "The chance of the event by a time that you choose.", () => draw(fit, state));
  }
  return { fold, show };
}
