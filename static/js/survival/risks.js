// The chance of the event by given times, along the curve or for each level of another column.

import { heldAt } from "../answers/words.js";
import { saveCsv } from "../export/csv.js";
import { downloadButton } from "../export/taking.js";
import { horizonsOf, timeColumn, usualHorizon } from "../family/follow-up.js";
import { horizonsField } from "../family/follow-up-fields.js";
import { columnOf } from "../lib/columns.js";
import { intervalTexts, percentages } from "../lib/digits.js";
import { div, el, footnote } from "../lib/dom.js";
import { percent, prose } from "../lib/format.js";
import { cellText } from "../lib/times.js";
import { neutralOffset } from "../response.js";
import { kept } from "../rows/kept.js";
import { choice } from "../ui/fields.js";
import { Gallery } from "../ui/gallery.js";
import { warningMessages } from "../ui/messages.js";
import { numeric, table } from "../ui/table.js";
import { Fold } from "./fold.js";
import { typicalRow, valuesOf } from "./risk-rows.js";
import { hasCurve, rivalEndings } from "./words.js";

/** @param {Risk} risk @param {number} i */
function riskCell({ estimate, lower, upper }, i) {
  const [own, ends] = intervalTexts([estimate[i], lower?.[i], upper?.[i]], percentages);
  return estimate[i] === null ? null : el("span", {}, own, " ", el("small", {}, `(${ends})`));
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
    horizonsField("fold-horizons", (state) => usualHorizon(dataset, state)),
    choice({ key: "risk_for", label: "For each", when: () => names.length > 0 }, () => names.map((one) => [one, one])),
  ].map((field) => field(store.set));
  const fold = new Fold("risk", "Risk", store, [div("fields", ...fields.map(({ node }) => node))]);
  const [words, plots] = [div("sentences"), new Gallery("risk")];
  fold.body.append(div("beside", words, plots.node));

  /** @param {CoxFit} fit @param {State} state @param {string} name @param {Cell[]} values */
  function parts(fit, state, name, values) {
    const risks = fit.predictions?.risks ?? [];
    const time = timeColumn(dataset, state);
    const headings = risks.map(({ horizon }) => `By ${time?.name} = ${cellText(time, horizon)}`);
    const rows = values.map((value, i) => [
      cellText(columnOf(dataset, name), value),
      ...risks.map((risk) => riskCell(risk, i)),
    ]);
    const save = () => saveCsv(`${dataset.name} Risks`, riskSheet(name, values, risks));
    return [
      el(
        "p",
        {},
        `The chance that ${state.status} is ${fit.event} by each time, with a ${percent(fit.coverage)} interval.`,
      ),
      table("Risks", [name, ...numeric(...headings)], rows),
      footnote(prose(heldAt(dataset, typicalRow(dataset, fit, state), name), rivalEndings(dataset, state))),
      div("tools", downloadButton("Risks (CSV)", save, "quiet")),
    ];
  }

  /** @param {CoxFit} own @param {State} state */
  function draw(own, state) {
    const name = names.find((one) => one === state.risk_for) ?? names[0];
    const column = /** @type {Column} */ (columnOf(kept(dataset, state), name));
    const values = valuesOf(column, own);
    const row = { ...(state.offset && { [state.offset]: neutralOffset(state) }), ...typicalRow(dataset, own, state) };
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
      const figure = name === fit.along && hasCurve(dataset, fit) && fit.figures?.risks;
      plots.show(figure ? [{ title: `Risk by ${name}`, figure, caption: "" }] : []);
    });
  }

  /** @param {CoxFit} fit @param {State} state */
  function show(fit, state) {
    const columns = Object.keys({ ...fit.reference, ...typicalRow(dataset, fit, state) }).flatMap(
      (name) => columnOf(dataset, name) ?? [],
    );
    names = columns.filter((column) => valuesOf(column, fit).length).map(({ name }) => name);
    if (!names.length) return fold.hide();
    for (const field of fields) field.show(state);
    fold.show(state, "The chance of the event by a time that you choose.", () => draw(fit, state));
  }
  return { fold, show };
}
