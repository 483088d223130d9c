// A title, a figure and a caption for each term.

import { counted, number, prose } from "../lib/format.js";
import { withPinned } from "../story/pin.js";
import { isRandom } from "./random.js";

/** @param {TermFit} term @param {Figure} figure */
function captionOf(term, { layout: { meta = {} } }) {
  return prose(
    `df ${number(term.df, 3)}.`,
    term.surface && "Dots are rows. It is blank far from the data.",
    meta.levels &&
      (isRandom(term) ? "Each level against the typical one, from the lowest up." : "Each level against the first."),
    meta.levels_drawn < meta.levels &&
      `Only ${isRandom(term) ? "" : "the first "}${meta.levels_drawn} levels are drawn.`,
    meta.points_beyond && `${counted(meta.points_beyond, "far residual")} off the plot.`,
  );
}

/** @param {CurveFit} fit @param {CurveFit | undefined} pinned */
export function termPanels({ terms = [], figures }, pinned) {
  return terms.flatMap((term) => {
    const key = `term:${term.name}`;
    const [flat, solid] = [figures?.[key], figures?.[`surface:${term.name}`]];
    return [
      flat && { title: term.name, figure: withPinned(flat, pinned?.figures?.[key]), caption: captionOf(term, flat) },
      solid && { title: `${term.name} in 3-D`, figure: solid, caption: "The height is the effect. Drag to turn it." },
    ].flatMap((panel) => panel ?? []);
  });
}
