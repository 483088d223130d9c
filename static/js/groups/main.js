import { needs } from "../curve/censored.js";
import { sections } from "../curve/settings.js";
import { el, find } from "../lib/dom.js";
import { openWorkspace } from "../workspace.js";
import { summarySheet } from "./columns.js";
import { defaults } from "./defaults.js";
import { groupList } from "./list.js";
import { multiplesPanel } from "./multiples.js";
import { parquetDownload } from "./parquet.js";
import { requestOf } from "./request.js";
import { keyNumbers, storyOf } from "./story.js";

openWorkspace((dataset, store) => {
  const list = groupList(dataset, store);
  const multiples = multiplesPanel(dataset, store);
  const parquet = parquetDownload(dataset, store);
  list.tools.append(parquet.trigger);
  list.node.firstElementChild?.after(parquet.outcome, el("div", { id: "numbers" }));
  find("#primary").append(multiples.node, list.node);

  return /** @satisfies {Page<Grouped>} */ ({
    sections: sections(dataset, store, true),
    defaults: (state, suggestion) => defaults(dataset, state, suggestion),
    request: (state) => requestOf(dataset, state),
    numbers: keyNumbers,
    story: (result, state) => storyOf(dataset, result, state),
    sheets: (result, state) => ({ Groups: () => summarySheet(result, state) }),
    saves: true,
    needs,
    banded: true,
    render: (result, state) => multiples.show(result, list.show(result, state), state),
  });
});
