// The faint line through each subject's rows. The server says whether they are few enough to start on show.
import { number } from "../lib/format.js";
import { toggle } from "../ui/fields.js";

/** @param {Attributes} trace */
const isLines = ({ meta }) => meta.role === "subjects";

/** @param {Figure | undefined} figure */
const linesIn = (figure) => figure?.data.filter(isLines) ?? [];

/** @param {Figure} figure @param {State} state @returns {Figure} */
export const withLines = (figure, { lines }) =>
  lines
    ? { ...figure, data: figure.data.map((trace) => (isLines(trace) ? { ...trace, visible: lines === "yes" } : trace)) }
    : figure;

/** @param {() => Figure | undefined} figure The server's, as it stands. */
export const linesField = (figure) =>
  toggle({
    key: "lines",
    label: "Join each subject’s rows",
    ticked: () => linesIn(figure()).some(({ visible }) => visible),
    when: () => linesIn(figure()).length > 0,
  });

/** @param {Figure | undefined} figure @param {State} state */
export function linesCaption(figure, state) {
  const shown = linesIn(figure && withLines(figure, state)).filter(({ visible }) => visible);
  const [drawn, all] = ["drawn", "subjects"].map((key) => shown.reduce((sum, { meta }) => sum + meta[key], 0));
  if (!all) return "";
  return `Faint lines join the rows of ${drawn < all ? `${number(drawn)} of the ${number(all)} subjects` : "each subject"}.`;
}
