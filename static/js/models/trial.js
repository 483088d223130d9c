// Predictions from a saved model, for typed rows and for a file.

import { saveCsv } from "../export/csv.js";
import { horizonsOf, isCensored } from "../family/follow-up.js";
import { modelRoute, post, postFile } from "../lib/api.js";
import { intervalsOf } from "../lib/capabilities.js";
import { button, div, el, footnote } from "../lib/dom.js";
import { counted, prose, rounded } from "../lib/format.js";
import { Latest } from "../lib/latest.js";
import { cellText, isTime, meansOf } from "../lib/times.js";
import { outputWriter, riskWordsOf, wordsOf } from "../predict/outputs.js";
import { legendOf, linesOf, resultTable, SHOWN, sheetOf } from "../predict/results.js";
import { CURVES, horizonsControl, loadPlotly, survivalPanel } from "../predict/risks.js";
import { observed, TYPED, typedColumns, typedGrid, typedRows, withAnotherRow } from "../predict/typed.js";
import { declareCall } from "../story/drawer.js";
import { fileButton } from "../ui/file.js";
import { errorMessage, warningMessages } from "../ui/messages.js";

/** @param {Input} input @returns {import("../predict/typed.js").Typed} */
function columnOf(input) {
  const { typical, levels } = input;
  const start =
    typeof typical === "number" && !levels && !isTime(input) && !Number.isInteger(typical)
      ? rounded(typical, 8)
      : typical;
  return {
    ...input,
    shown_as: input.shown_as ?? undefined,
    typical: start,
    levels: levels ?? undefined,
    distinct: levels?.length,
    missing: 0,
  };
}

/** A model with centiles takes an observation too. @param {ModelDescription} model */
const responseOf = ({ centiles, y, y_shown_as }) =>
  centiles ? [observed({ name: y, type: "number", shown_as: y_shown_as ?? undefined, missing: 0 })] : [];

/** @param {ModelDescription} model */
const timeOf = ({ y, y_shown_as }) => ({ name: y, shown_as: y_shown_as });

/** @param {ModelDescription} model @param {import("../predict/results.js").Line[]} lines */
const writerFor = (model, lines) =>
  outputWriter(
    lines.map(({ values }) => values),
    meansOf(timeOf(model), model),
  );

/** Those that were typed in place of the model's own. @param {ModelDescription} model @param {State} state */
const horizonsIn = (model, { horizons }) =>
  horizonsOf(/** @type {Dataset} */ ({ columns: [timeOf(model)] }), { y: model.y, family: model.family, horizons });

/** @param {ModelDescription} model @param {Predicted} reply */
function read(model, reply) {
  const lines = linesOf([{ predictions: reply.predictions, levels: model.classes }], undefined);
  // The model's own warnings are on the page already.
  const fresh = reply.warnings.filter(({ message }) => model.warnings.every((old) => old.message !== message));
  return {
    lines,
    cautions: warningMessages(fresh),
    legend: legendOf(model, { y: model.y, strata: String(model.request.strata ?? "") }, lines),
  };
}

/** @param {ModelDescription} model @param {Store} store */
function typedTrial(model, store) {
  const columns = [...model.inputs.map(columnOf), ...responseOf(model)];
  const typable = columns.length <= TYPED;
  /** The grid is never empty: it starts with one typical row. @type {Pick<Store, "state" | "set">} */
  const rows = {
    get state() {
      return { new: store.state.new || "[{}]" };
    },
    set: store.set,
  };
  const add = button("Add a row", () => store.set(withAnotherRow(rows.state)), "");
  add.hidden = !typable;
  const grid = typedGrid(rows, () => add.focus());
  const results = div("messages");
  const [censored, time, curves] = [isCensored(model), timeOf(model), survivalPanel()];
  const latest = new Latest((error) => {
    grid.answer(() => []);
    curves.hide();
    results.replaceChildren(errorMessage("No predictions", error, show));
  });

  function request() {
    // A model with no input has no column to count the rows by.
    const data = columns.length
      ? Object.fromEntries(typedColumns(rows.state, columns))
      : JSON.parse(rows.state.new ?? "");
    const intervals = model.bands ? intervalsOf(model.method, model) : undefined;
    return { data, intervals, horizons: horizonsIn(model, store.state) };
  }

  /** @param {AbortSignal} signal */
  async function predict(signal) {
    const body = request();
    declareCall("Predictions", { route: `${modelRoute(model.name)}/predict?version=${model.version}`, body });
    if (!typable)
      return results.replaceChildren(footnote("There are too many columns to type. Upload a file that has them."));
    const survival = (censored && typedRows(rows.state).length <= CURVES) || undefined;
    /** @type {Predicted} */
    const reply = await post(`${modelRoute(model.id)}/predict`, { ...body, survival }, signal);
    const { lines, cautions, legend } = read(model, reply);
    const write = writerFor(model, lines);
    grid.answer((i) => (censored ? riskWordsOf(lines[i].values, time, write) : wordsOf(lines[i].values, write)));
    results.replaceChildren(...cautions, footnote(legend));
    if (survival) await loadPlotly();
    signal.throwIfAborted();
    curves.show(("survival" in reply.predictions && reply.predictions.survival) || [], time, model.coverage);
  }

  function show() {
    if (typable) grid.show(rows.state, columns);
    latest.run(predict);
  }
  return { add, nodes: [grid.node, results, curves.node], show };
}

/** The file is not kept, on the server or in the URL. @param {ModelDescription} model @param {Store} store */
function fileTrial(model, store) {
  /** @type {{file: File, horizons: string} | undefined} */
  let last;
  const node = el("div", { id: "file-results", className: "messages" });
  const latest = new Latest((error) => node.replaceChildren(errorMessage("No predictions", error)));

  /** @param {File} file @param {AbortSignal} signal */
  async function predict(file, signal) {
    node.replaceChildren(el("p", { className: "note", role: "status" }, `Predicting ${file.name}…`));
    last = { file, horizons: store.state.horizons ?? "" };
    const times = (horizonsIn(model, store.state) ?? []).map((time) => ["horizons", String(time)]);
    const query = new URLSearchParams([["echo", "true"], ...times]);
    /** @type {Predicted} */
    const reply = await postFile(`${modelRoute(model.id)}/predict?${query}`, file, "application/octet-stream", signal);
    const { lines, cautions, legend } = read(model, reply);
    /** @type {Sheet} */
    const sheet = sheetOf(lines, Object.entries(reply.columns ?? {}), undefined);
    const stem = file.name.replace(/\.\w+$/, "");
    const download = button("Predictions (CSV)", () => saveCsv(`${stem} predictions`, sheet), "");
    const inputs = [...model.inputs, ...responseOf(model)].map(({ name }) => name);
    const more = lines.length > SHOWN && `The first ${SHOWN} are shown; the download has all.`;
    node.replaceChildren(
      div("row", el("h4", {}, `${file.name}: ${counted(lines.length, "row")}`), download),
      resultTable(sheet, lines[0].values.size, inputs, model.inputs, writerFor(model, lines)),
      ...cautions,
      footnote(prose(legend, more)),
    );
  }
  /** @param {File} file */
  const take = (file) => latest.run((signal) => predict(file, signal));
  const follow = () => last && last.horizons !== (store.state.horizons ?? "") && take(last.file);
  return { node, chooser: fileButton("Upload rows", "new-file", take), follow };
}

/** @param {ModelDescription} model @param {Store} store */
export function trial(model, store) {
  const [typed, uploaded] = [typedTrial(model, store), fileTrial(model, store)];
  const tools = div("tools", typed.add, ...uploaded.chooser);
  const head = div("panel-head", el("h3", {}, "Try it"), tools);
  const saved = (model.horizons ?? []).map((one) => cellText(timeOf(model), one));
  const times = isCensored(model) ? horizonsControl(store.set, saved.join(", ")) : undefined;
  function show() {
    times?.show(store.state);
    typed.show();
    uploaded.follow();
  }
  return { parts: [head, times?.node ?? "", ...typed.nodes, uploaded.node], show };
}
