// A title, a figure and a caption for each term.

import { counted, number, prose } from "../lib/format.js";
import { withPinned } from "../story/pin.js";
import { heldText, surfaceText } from "./interactions.js";
import { isRandom } from "./random.js";

/** @param {TermFit} term @param {Figure} figure @param {State} state */
function captionOf(term, { layout: { meta = {} } }, state) {
  return prose(
    `df ${number(term.df, 3)}.`,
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
