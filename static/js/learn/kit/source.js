// The choice of a dataset and its columns.
/** @import { Control } from "../../ui/fields.js" */
import { datasetRoute, get } from "../../lib/api.js";
import { Cache } from "../../lib/cache.js";
import { isContinuous } from "../../lib/columns.js";
import { div } from "../../lib/dom.js";
import { fullName, listFiles } from "../../reading/files.js";
import { choice, columnChoice } from "../../ui/fields.js";

const LISTED = 500;
/** @type {Cache<Dataset>} */
const datasets = new Cache();
/** @type {Cache<{examples: Example[], datasets: DatasetEntry[]}>} */
const lists = new Cache();

const catalogue = () =>
  lists.get("all", async () => {
    const [{ examples }, { files }] = await Promise.all([get("examples"), listFiles(0, LISTED)]);
    return { examples, datasets: files.flatMap(({ current }) => current) };
  });

/** The first wanted name that is among the columns. @param {Column[]} columns @param {unknown[]} wanted */
const firstOf = (columns, wanted) => wanted.map((name) => columns.find((one) => one.name === name)).find(Boolean);

/** The setting of `data`, `y` and, for a curve, `x`. */
export class Source {
  keys = ["data", "x", "y"];

  /**
   * @param {object} spec
   * @param {Options} [spec.simulated] Data that the lesson makes itself.
   * @param {string} spec.initial
   * @param {(column: Column) => boolean} spec.isResponse
   * @param {(column: Column) => boolean} [spec.prefers] The responses to guess first.
   * @param {string} spec.needs What a dataset must have, in words.
   * @param {boolean} spec.curve Whether one predictor is chosen too.
   */
  constructor(spec) {
    this.spec = { simulated: [], prefers: spec.isResponse, ...spec };
  }

  /** @param {State} state */
  id(state) {
    return state.data || this.spec.initial;
  }

  /** The dataset and its columns: those in the state if they suit, else an example's own, else a guess.
   * @param {State} state
   */
  async #choose(state) {
    const id = this.id(state);
    const [dataset, { examples }] = await Promise.all([datasets.get(id, () => get(datasetRoute(id))), catalogue()]);
    const usual = examples.find((example) => example.id === id)?.suggestion.request;
    const [ys, xs] = [dataset.columns.filter(this.spec.isResponse), dataset.columns.filter(isContinuous)];
    const likely = ys.some(this.spec.prefers) ? ys.filter(this.spec.prefers) : ys;
    const y = firstOf(ys, [state.y]) ?? firstOf(likely, [usual?.y]) ?? likely.at(-1);
    const others = xs.filter((column) => column !== y);
    return { dataset, ys, xs: others, y, x: firstOf(others, [state.x, usual?.x]) ?? others.at(0) };
  }

  /** @param {State} state */
  async read(state) {
    const { dataset, x, y } = await this.#choose(state);
    if (!y || (!x && this.spec.curve)) {
      throw new Error(`This page needs ${this.spec.needs}. Choose another dataset than ${dataset.name}.`);
    }
    return { dataset, x: x ?? y, y };
  }

  /** @param {Store} store */
  build(store) {
    const { simulated, curve } = this.spec;
    /** @type {Options} */
    let options = simulated;
    /** @type {State} */
    let latest = {};
    /** @param {State} state @returns {Options} */
    const listed = (state) =>
      options.some(([id]) => id === this.id(state))
        ? options
        : [...options, [this.id(state), "The table in this link"]];
    /** @param {string} data */
    const changes = (data) => ({ data, x: "", y: "" });
    const data = choice({ key: "data", label: "Data", value: (state) => this.id(state), changes }, listed)(store.set);
    const [yHolder, xHolder] = ["y", "x"].map(() => div("contents"));
    /** @type {Map<HTMLElement, {key: string, control: Control}>} */
    const built = new Map();

    /** @type {State} */
    let chosen = {};
    /** The other column may be a guess, which must not change with this one. Taking its place swaps the two.
     * @param {string} key @returns {(name: string) => State}
     */
    const choosing = (key) => (name) =>
      key === "y" && name === chosen.x ? { y: name, x: chosen.y } : { ...chosen, [key]: name };

    /** A list is rebuilt only when its columns change, so that it keeps the focus.
     * @param {HTMLElement} holder @param {string} key @param {string} label @param {Column[]} columns @param {Column} [current]
     */
    const offer = (holder, key, label, columns, current) => {
      const names = JSON.stringify(columns.map(({ name }) => name));
      let one = built.get(holder);
      if (one?.key !== names) {
        one = { key: names, control: columnChoice({ key, label, changes: choosing(key) }, columns)(store.set) };
        built.set(holder, one);
        holder.replaceChildren(one.control.node);
      }
      holder.hidden = !current;
      one.control.show({ [key]: current?.name });
    };

    /** @param {State} state */
    const fill = async (state) => {
      const { examples, datasets } = await catalogue();
      const own = datasets.filter(({ id }) => !examples.some((example) => example.id === id));
      options = [...simulated];
      for (const { id, title } of examples) options.push([id, title]);
      for (const dataset of own) options.push([dataset.id, fullName(dataset)]);
      data.show(latest);
      if (simulated.some(([id]) => id === this.id(state))) return;
      const { ys, xs, x, y } = await this.#choose(state);
      if (state !== latest) return;
      chosen = { y: y?.name, x: curve ? x?.name : "" };
      offer(yHolder, "y", "Response (y)", ys, y);
      if (curve) offer(xHolder, "x", "Predictor (x)", xs, x);
    };

    let [shownId, shownKey] = ["", ""];
    return {
      node: div("contents", data.node, yHolder, xHolder),
      /** @param {State} state */
      show: (state) => {
        const key = JSON.stringify([this.id(state), state.x, state.y]);
        if (key === shownKey) return;
        if (this.id(state) !== shownId) yHolder.hidden = xHolder.hidden = true;
        [shownId, shownKey, latest] = [this.id(state), key, state];
        data.show(state);
        // The exhibit meets the same failure and reports it. Here it only means that the next state tries again.
        fill(state).catch(() => {
          shownKey = "";
        });
      },
    };
  }
}
