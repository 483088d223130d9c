import { button, div, el } from "../lib/dom.js";
import { number, rounded } from "../lib/format.js";

const STEPS = 200;

/** @param {Curves} curves */
function lambdaText({ fits }) {
  // The straight line has no finite λ.
  const lambdas = fits.map(({ lambda }) => lambda ?? Infinity);
  const ends = [Math.min(...lambdas), Math.max(...lambdas)].map((value) => (value === Infinity ? "∞" : number(value)));
  return `λ = ${[...new Set(ends)].join(" to ")}`;
}

/** The df of a smoothing spline, on a log scale from 2 to the number of distinct x in the group that has most.
 * @param {Store} store
 */
export function dfSlider(store) {
  let most = 2;
  let dragging = false;
  /** @param {number} df */
  const clamped = (df) => String(Math.min(Math.max(df, 2), most));
  const range = el("input", {
    id: "df-slider",
    type: "range",
    min: "0",
    max: String(STEPS),
    ariaLabel: "Degrees of freedom",
  });
  const typed = el("input", { id: "df-entry", className: "input", type: "number", min: "2", step: "any" });
  const lambda = el("output", { id: "lambda" });
  const automatic = button("Automatic", () => store.set({ df: "" }), "");
  const ends = div("row note", el("span", {}, "Straight line"), el("span", {}, "Through every x"));
  const node = div("slider", el("label", {}, "df", typed), div("track", range, ends), lambda, automatic);

  const position = () =>
    range.valueAsNumber === STEPS
      ? String(most)
      : clamped(Number(rounded(2 * (most / 2) ** (range.valueAsNumber / STEPS))));
  range.oninput = () => {
    dragging = true;
    typed.value = range.ariaValueText = position();
    store.draft({ df: position() });
  };
  const release = () => {
    if (!dragging) return;
    dragging = false;
    store.set({ df: position() });
  };
  // A drag that ends where it began fires no change.
  range.onchange = range.onpointerup = range.onblur = release;
  typed.onchange = () => store.set({ df: typed.value ? clamped(typed.valueAsNumber) : "" });

  /** @param {Curves} curves @param {State} state */
  function show(curves, state) {
    lambda.textContent = lambdaText(curves);
    automatic.disabled = !state.df;
    if (dragging) return;
    const { fits } = curves;
    const df = fits.reduce((sum, fit) => sum + (fit.df ?? 0), 0) / fits.length;
    most = Math.max(...fits.map(({ distinct }) => distinct ?? 2));
    range.disabled = most <= 2;
    range.valueAsNumber = most > 2 ? (STEPS * Math.log(df / 2)) / Math.log(most / 2) : 0;
    range.ariaValueText = rounded(df);
    typed.value = state.df || (fits.length > 1 ? "" : rounded(df));
    typed.placeholder = "Auto";
  }
  return { node, show, clamped };
}
