// Every group's curve, as one file.
import { save } from "../export/save.js";
import { asJson, exchange } from "../lib/api.js";
import { button, el, footnote } from "../lib/dom.js";
import { errorMessage } from "../ui/messages.js";
import { requestOf } from "./request.js";

/** The button, and the place for its progress or failure. @param {Dataset} dataset @param {Store} store */
export function parquetDownload(dataset, store) {
  const outcome = el("div", { role: "status" });
  const trigger = button("All curves (Parquet)", download, "");

  async function download() {
    if (trigger.ariaBusy) return;
    trigger.ariaBusy = "true";
    outcome.replaceChildren(footnote("Writing every group’s curve…"));
    try {
      const { route, body: { detail, ...body } = {} } = requestOf(dataset, store.state);
      const reply = await exchange(`${route}/curves`, asJson(body));
      save(`${dataset.name} curves`, "parquet", await reply.blob());
      outcome.replaceChildren();
    } catch (error) {
      outcome.replaceChildren(errorMessage("No download", error, download));
    }
    trigger.ariaBusy = null;
  }
  return { trigger, outcome };
}
