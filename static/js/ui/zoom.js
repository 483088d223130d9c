// Each plot's zoom. In the URL, `zoom` is JSON: by a panel's id, the ranges of its axes and a mark of what they mean.

/** @typedef {Record<string, (number | string)[]>} Ranges By the name of an axis, in Plotly's units. */

const AXIS = /^[xy]axis\d*$/;
const DATE = /^\d{4}-\d\d[-\d :.T]*$/;
/** @type {{store: Store, context: (state: State) => unknown} | undefined} */
let page;
/** @type {Set<Zoom>} */
const zooms = new Set();

/** Keeps this page's zooms in its URL.
 * @param {Store} store @param {(state: State) => unknown} context What gives axes a meaning, besides their titles.
 */
export function rememberZooms(store, context) {
  page = { store, context };
  addEventListener("popstate", () => {
    for (const zoom of zooms) zoom.restore();
  });
}

/** @returns {Record<string, Attributes>} */
function stored() {
  try {
    return { ...JSON.parse(page?.store.state.zoom || "{}") };
  } catch {
    // A mangled address shows the whole plot.
    return {};
  }
}

/** @param {string} text */
const hashOf = (text) =>
  [...text].reduce((hash, letter) => (Math.imul(hash, 31) + letter.charCodeAt(0)) >>> 0, 0).toString(36);

/** @param {Figure} figure */
function meaningOf({ data, layout }) {
  const axes = Object.entries(layout).filter(([name]) => AXIS.test(name));
  const titles = axes.flatMap(([name, { title, type }]) => (title?.text ? `${name[0]} ${type} ${title.text}` : []));
  const rows = layout.yaxis?.type === "category" && data[0]?.y;
  const context = page?.context(page.store.state);
  return hashOf(JSON.stringify([[...new Set(titles)].sort(), rows, layout.meta?.levels, context]));
}

/** @param {unknown} range @param {Attributes | undefined} axis */
function suits(range, axis) {
  /** @param {unknown} end */
  const isEnd = (end) => (axis?.type === "date" ? DATE.test(String(end)) : Number.isFinite(end));
  return axis && !axis.fixedrange && Array.isArray(range) && range.length === 2 && range.every(isEnd);
}

/** To far less than a pixel. @param {(number | string)[]} range */
function shortened(range) {
  const step = 10 ** Math.floor(Math.log10(Math.abs(Number(range[1]) - Number(range[0]))) - 4);
  return step > 0 ? range.map((end) => Number((Math.round(Number(end) / step) * step).toPrecision(15))) : [...range];
}

/** Axes that move together have one range. @param {string} name @param {Attributes} axis @returns {string} */
const leaderOf = (name, { matches }) => matches?.replace(/^[xy]/, "$&axis") ?? name;

export class Zoom {
  /** @type {Ranges} */
  ranges = {};
  #meaning = "";
  /** @type {Attributes} */
  #layout = {};

  /** @param {string} id @param {() => void} redraw */
  constructor(id, redraw) {
    this.id = id;
    this.redraw = redraw;
    zooms.add(this);
  }

  get active() {
    return Object.keys(this.ranges).length > 0;
  }

  /** @returns {Ranges} */
  #read() {
    const { of, ...ranges } = stored()[this.id] ?? {};
    const usable = Object.entries(ranges).filter(
      ([name, range]) => AXIS.test(name) && suits(range, this.#layout[name]),
    );
    return of === this.#meaning ? Object.fromEntries(usable) : {};
  }

  /** @param {"note" | "replace"} how */
  #write(how) {
    const own = this.active ? { ...this.ranges, of: this.#meaning } : undefined;
    const zoom = JSON.stringify({ ...stored(), [this.id]: own });
    page?.store[how]({ zoom: zoom === "{}" ? "" : zoom });
  }

  /** Takes up a new figure, and forgets a zoom of other axes. @param {Figure} figure */
  meet(figure) {
    [this.#meaning, this.#layout] = [meaningOf(figure), figure.layout];
    this.ranges = this.#read();
    if (Object.hasOwn(stored(), this.id) && !this.active) this.#write("replace");
  }

  restore() {
    const before = JSON.stringify(this.ranges);
    this.ranges = this.#read();
    if (JSON.stringify(this.ranges) !== before) this.redraw();
  }

  /** @param {Attributes} changes Those of a `plotly_relayout`. @param {Attributes} drawn The layout after them. */
  record(changes, drawn) {
    const moved = Object.keys(changes).flatMap((key) => key.match(/^([xy]axis\d*)\.range/)?.[1] ?? []);
    if (!moved.length) return;
    for (const name of moved) this.ranges[leaderOf(name, drawn[name])] = shortened(drawn[name].range);
    this.#write("note");
  }

  clear() {
    if (!this.active) return;
    this.ranges = {};
    this.#write("note");
    this.redraw();
  }

  /** @param {Figure} figure @returns {Figure} */
  applied({ data, layout }) {
    const axes = Object.entries(layout).flatMap(([name, axis]) => {
      const range = AXIS.test(name) && this.ranges[leaderOf(name, axis)];
      return range ? [[name, { ...axis, range: [...range], autorange: false }]] : [];
    });
    return { data, layout: { ...layout, ...Object.fromEntries(axes) } };
  }
}
