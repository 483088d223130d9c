// The Predictions card. It sends the page's request again, with the new rows as `at`.

import { keptCentiles } from "../answers/centile-list.js";
import { labelledWarnings } from "../curve/request.js";
import { saveCsv } from "../export/csv.js";
import { downloadButton } from "../export/taking.js";
import { horizonsOf, isCensored, strataOf, timeColumn } from "../family/follow-up.js";
import { Cache } from "../lib/cache.js";
import { familyOf, intervalsOf, methodIn } from "../lib/capabilities.js";
import { columnOf } from "../lib/columns.js";
import { button, div, el, find, footnote } from "../lib/dom.js";
import { counted, prose } from "../lib/format.js";
import { compute } from "../lib/jobs.js";
import { Latest } from "../lib/latest.js";
import { meansOf, timedResponse } from "../lib/times.js";
import { declareCall } from "../story/drawer.js";
import { fileButton } from "../ui/file.js";
import { errorMessage, warningMessages } from "../ui/messages.js";
import { outputWriter, riskWordsOf, wordsOf } from "./outputs.js";
import { legendOf, linesOf, resultTable, SHOWN, sheetOf } from "./results.js";
import { CURVES, horizonsControl, survivalPanel } from "./risks.js";
import { observed, startingIn, TYPED, typedColumns, typedGrid, typedRows, withAnotherRow } from "./typed.js";
import { uploadedColumns, uploadRows } from "./uploaded.js";

/** The fit's own warnings are on the page already. @param {{code: string, message: string}} notice */
const aboutNewRows = ({ code, message }) =>
  ["extrapolation", "unseen-level"].includes(code) || (code === "values-filled" && message.includes("In the new rows"));

/**
 * @param {Dataset} dataset @param {Store} store
 * @param {Required<Pick<Page<Reply>, "request" | "inputs" | "read">> & Pick<Page<Reply>, "optional" | "selects">} page
 */
export function predictionsCard(dataset, store, page) {
  /** @type {Sheet} */
  let sheet = [];
  const add = button("Type a row", () => store.set(withAnotherRow(store.state)), "");
  const chooser = fileButton("Upload rows", "new-file", take);
  const download = downloadButton("Predictions (CSV)", () => saveCsv(`${dataset.name} predictions`, sheet));
  const grid = typedGrid(store, () => add.focus());
  const [results, note] = [div("messages"), footnote()];
  const tools = div("tools", add, ...chooser, download);
  const head = div("panel-head", el("h2", {}, "Predictions"), tools);
  const [times, curves] = [horizonsControl(store.set, "None yet"), survivalPanel()];
  const parts = [head, times.node, grid.node, results, note, curves.node];
  const node = el("section", { id: "predictions", className: "card panel fitted" }, ...parts);
  find("#content").append(node);
  /** @type {Cache<Reply>} */
  const replies = new Cache(6);

  /** @param {State} state */
  const neededBy = (state) => [
    ...new Set([...page.inputs(state), ...strataOf(state), ...(state.offset ? [state.offset] : [])]),
  ];
  /** @param {State} state */
  const needsOf = (state) => ({ names: neededBy(state), selects: Boolean(page.selects?.(state)) });

  /** @param {State} state */
  const centilesIn = (state) => keptCentiles(methodIn(page.request(state)), state);

  /** @param {Node[]} parts @param {string} words */
  function say(parts, words, answered = false) {
    results.replaceChildren(...parts);
    note.textContent = words;
    download.hidden = !answered;
    node.ariaBusy = "false";
    if (answered) return;
    grid.answer(() => []);
    curves.hide();
    declareCall("Predictions", undefined);
  }
  const latest = new Latest((error) => {
    say([errorMessage("No predictions", error, () => store.set({}))], "");
  });

  /** @param {File} chosen */
  function take(chosen) {
    node.ariaBusy = "true";
    latest.run(async (signal) => {
      const id = await uploadRows(chosen, dataset, needsOf(store.state), (share) =>
        note.replaceChildren(`Uploading ${chosen.name}: ${Math.round(100 * share)}%`),
      );
      signal.throwIfAborted();
      store.set({ new: "", new_data: id });
    });
  }

  /** @param {State} state @param {string[]} needed @param {Column[]} typed @param {AbortSignal} signal */
  async function predict(state, needed, typed, signal) {
    const { name, columns } = state.new_data
      ? await uploadedColumns(state.new_data, needsOf(state), signal)
      : { name: "", columns: typedColumns(state, typed) };
    const { route, body } = page.request(state);
    const centiles = centilesIn(state);
    const read = [
      ...needed,
      ...(page.optional?.(state) ?? []),
      state.weights,
      !state.failures && state.trials,
      centiles && state.y,
    ];
    const sent = columns.filter(([key]) => read.includes(key));
    /** @param {number} [count] */
    const asked = (count) => ({
      ...body,
      at: Object.fromEntries(sent.map(([key, cells]) => [key, cells.slice(0, count)])),
      intervals: intervalsOf(methodIn({ route }), state),
      centiles,
      horizons: horizonsOf(dataset, state),
      survival: (isCensored(state) && !name && typedRows(state).length <= CURVES) || undefined,
    });
    const whole = asked();
    const send = async () => page.read(/** @type {never} */ (await compute(route, whole, signal)));
    const reply = await replies.get([route, whole], send, signal);
    signal.throwIfAborted();
    /** @type {(Fit & {label?: string, coverage?: number})[]} */
    const fits = /** @type {Curves} */ (reply).fits ?? [/** @type {Fit} */ (reply)];
    const groups = columns.find(([key]) => key === state.by)?.[1];
    const lines = linesOf(fits, groups);
    sheet = sheetOf(lines, columns, groups ? undefined : state.by);
    const time = isCensored(state) ? timeColumn(dataset, state) : undefined;
    const amount = meansOf(timedResponse(dataset, state), state);
    const write = outputWriter(
      lines.map(({ values }) => values),
      amount,
      familyOf(state).least_squares ? columnOf(dataset, state.y) : undefined,
    );
    grid.answer((i) => (time ? riskWordsOf(lines[i].values, time, write) : wordsOf(lines[i].values, write)));
    /** @param {import("./results.js").Line} line */
    const curveOf = ({ row, group }) => fits.find(({ label = "" }) => label === group)?.predictions?.survival?.[row];
    if (time && !name) curves.show(lines.map(curveOf), time, fits[0].coverage);
    else curves.hide();
    declareCall("Predictions", { route, body: name ? asked(SHOWN) : whole });
    const used = new Set(lines.map(({ group }) => group));
    const notices = fits.filter(({ label = "" }) => used.has(label)).flatMap(labelledWarnings);
    const cautions = warningMessages(notices.filter(aboutNewRows));
    const words = prose(
      legendOf(fits[0], state, lines),
      name && `${name} has ${counted(columns[0][1].length, "row")}.`,
      name && lines.length > SHOWN && `The first ${SHOWN} are shown here and in the code; the download has all.`,
    );
    const preview = name
      ? [resultTable(sheet, lines[0].values.size, [...needed, state.by, centiles && state.y], dataset.columns, write)]
      : [];
    say([...preview, ...cautions], words, true);
  }

  /** A typed row starts where the answers hold their columns. @param {State} state @param {Reply} result */
  function show(state, result) {
    const { held = {} } = /** @type {Curves} */ (result).fits?.[0] ?? /** @type {CurveFit} */ (result);
    /** @param {Column} column */
    const asHeld = (column) =>
      held && Object.hasOwn(held, column.name) ? { ...column, typical: held[column.name] } : column;
    const needed = neededBy(state);
    add.hidden = needed.length > TYPED;
    /** @param {(string | undefined)[]} names */
    const columns = (names) => [...new Set(names)].flatMap((name) => startingIn(dataset, state, name) ?? []);
    const extra = columns(page.optional?.(state).filter((name) => !needed.includes(name)) ?? []);
    const blank = extra.map((column) => ({ ...column, typical: "", levels: undefined }));
    const response = columns([centilesIn(state) && state.y]).map(observed);
    const typed = add.hidden ? [] : [...columns([...needed, state.by]).map(asHeld), ...blank, ...response];
    grid.show(add.hidden ? {} : state, typed);
    const any = state.new_data || (typed.length && typedRows(state).length);
    times.show(state);
    times.node.hidden = !any || !isCensored(state);
    node.ariaBusy = "true";
    node.classList.toggle("idle", !any);
    latest.run(async (signal) => {
      if (any) return predict(state, needed, typed, signal);
      const needs = needed.length !== 1 ? "the predictors that it uses, under the same names" : `a column ${needed[0]}`;
      say([], `Ask this model about new rows. A file needs ${needs}.`);
    });
  }
  return { show };
}
