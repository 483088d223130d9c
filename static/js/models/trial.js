// Predictions from a saved model, for typed rows and for a file.

import { saveCsv } from "../export/csv.js";
import { detailOf, modelRoute, post, postFile } from "../lib/api.js";
import { intervalsOf } from "../lib/capabilities.js";
import { button, div, el, footnote } from "../lib/dom.js";
import { counted, prose, rounded } from "../lib/format.js";
import { Latest } from "../lib/latest.js";
import { amountsOf, isTime } from "../lib/times.js";
import { wordsOf } from "../predict/outputs.js";
import { legendOf, linesOf, resultTable, SHOWN, sheetOf } from "../predict/results.js";
import { observed, TYPED, typedColumns, typedGrid, withAnotherRow } from "../predict/typed.js";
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
const amountsIn = ({ y_shown_as }) => amountsOf({ shown_as: y_shown_as });

/** @param {ModelDescription} model @param {Predicted} reply */
function read(model, reply) {
  const lines = linesOf([{ predictions: reply.predictions, levels: model.classes }], undefined);
  // The model's own warnings are on the page already.
  const fresh = reply.warnings.filter(({ message }) => model.warnings.every((old) => old.message !== message));
  return { lines, cautions: warningMessages(fresh), legend: legendOf(model, { y: model.y }, lines) };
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
  const latest = new Latest((error) => {
    grid.answer(() => []);
    results.replaceChildren(errorMessage("No predictions", error, show));
  });

  function show() {
    // A model with no input has no column to count the rows by.
    const data = columns.length
      ? Object.fromEntries(typedColumns(rows.state, columns))
      : JSON.parse(rows.state.new ?? "");
    const body = { data, intervals: model.bands ? intervalsOf(model.method, model) : undefined };
    declareCall("Predictions", { route: `${modelRoute(model.name)}/predict?version=${model.version}`, body });
    if (!typable)
      return results.replaceChildren(footnote("There are too many columns to type. Upload a file that has them."));
    grid.show(rows.state, columns);
    latest.run(async (signal) => {
      /** @type {Predicted} */
      const reply = await post(`${modelRoute(model.id)}/predict`, body, signal);
      const { lines, cautions, legend } = read(model, reply);
      grid.answer((i) => wordsOf(lines[i].values, amountsIn(model)));
      results.replaceChildren(...cautions, footnote(legend));
    });
  }
  return { add, nodes: [grid.node, results], show };
}

/** The file is not kept, on the server or in the URL. @param {ModelDescription} model */
function fileTrial(model) {
  const node = el("div", { id: "file-results", className: "messages" });
  const latest = new Latest((error) =>
    node.replaceChildren(errorMessage("No predictions", detailOf(error).replace(/^'data'/, "The file"))),
  );

  /** @param {File} file @param {AbortSignal} signal */
  async function predict(file, signal) {
    node.replaceChildren(el("p", { className: "note", role: "status" }, `Predicting ${file.name}…`));
    /** @type {Predicted} */
    const reply = await postFile(`${modelRoute(model.id)}/predict?echo=true`, file, "application/octet-stream", signal);
    const { lines, cautions, legend } = read(model, reply);
    /** @type {Sheet} */
    const sheet = sheetOf(lines, Object.entries(reply.columns ?? {}), undefined);
    const stem = file.name.replace(/\.\w+$/, "");
    const download = button("Predictions (CSV)", () => saveCsv(`${stem} predictions`, sheet), "");
    const inputs = [...model.inputs, ...responseOf(model)].map(({ name }) => name);
    const more = lines.length > SHOWN && `The first ${SHOWN} are shown; the download has all.`;
    node.replaceChildren(
      div("row", el("h4", {}, `${file.name}: ${counted(lines.length, "row")}`), download),
      resultTable(sheet, lines[0].values.size, inputs, model.inputs, amountsIn(model)),
      ...cautions,
      footnote(prose(legend, more)),
    );
  }
  return {
    node,
    chooser: fileButton("Upload rows", "new-file", (file) => latest.run((signal) => predict(file, signal))),
  };
}

/** @param {ModelDescription} model @param {Store} store */
export function trial(model, store) {
  const [typed, uploaded] = [typedTrial(model, store), fileTrial(model)];
  const tools = div("tools", typed.add, ...uploaded.chooser);
  const head = div("panel-head", el("h3", {}, "Try it"), tools);
  return { parts: [head, ...typed.nodes, uploaded.node], show: typed.show };
}
