// A title, a figure and a caption for each term.

import { counted, moment, number, prose } from "../lib/format.js";
import { withPinned } from "../story/pin.js";
import { heldText, surfaceText } from "./interactions.js";
import { isRandom } from "./random.js";
import { termsOf } from "./terms.js";

/** Whether it has a period, and its curve spans just that. @param {TermFit} term @param {State} state */
function isOneCycle({ name, curve, levels }, state) {
  const x = (curve ?? levels?.[0]?.curve)?.x ?? [];
  const own = termsOf(state).find((one) => one.period && (one.name ?? one.column) === name);
  if (!own || !x.length) return false;
  const [first, last] = [x[0], x.at(-1)];
  // The period of dates is in days, and that of datetimes in seconds.
  const spans =
    typeof first === "number"
      ? [Number(last) - first]
      : [86_400_000, 1000].map((unit) => (moment(last) - moment(first)) / unit);
  return spans.some((span) => Math.abs(span / Number(own.period) - 1) < 0.01);
}

/** @param {TermFit} term @param {Figure} figure @param {State} state */
function captionOf(term, { layout: { meta = {} } }, state) {
  return prose(
    `df ${number(term.df, 3)}.`,
    isOneCycle(term, state) && "The rows are folded into one cycle.",
    surfaceText(term),
    term.surface && "Dots are rows. It is blank far from the data.",
    meta.levels &&
      (isRandom(term) ? "Each level against the typical one, from the lowest up." : "Each level against the first."),
    heldText(term, state),
    meta.levels_drawn < meta.levels &&
      `Only ${isRandom(term) ? "" : "the first "}${meta.levels_drawn} levels are drawn.`,
    meta.points_beyond && `${counted(meta.points_beyond, "far residual")} off the plot.`,
  );
}

/** @param {CurveFit} fit @param {State} state @param {CurveFit | undefined} pinned */
export function termPanels({ terms = [], figures }, state, pinned) {
  return terms.flatMap((term) => {
    const key = `term:${term.name}`;
    const [flat, solid] = [figures?.[key], figures?.[`surface:${term.name}`]];
    return [
      flat && {
        title: term.name,
        figure: withPinned(flat, pinned?.figures?.[key]),
        caption: captionOf(term, flat, state),
      },
      solid && { title: `${term.name} in 3-D`, figure: solid, caption: "The height is the effect. Drag to turn it." },
    ].flatMap((panel) => panel ?? []);
  });
}
