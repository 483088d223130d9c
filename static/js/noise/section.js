// The settings of the noise, each beside what the fit found.
/** @import { Part } from "./parts.js" */
import { isChosen } from "../family/choice.js";
import { isCensored } from "../family/follow-up.js";
import { familyOf } from "../lib/capabilities.js";
import { canGroup, isAxis } from "../lib/columns.js";
import { el } from "../lib/dom.js";
import { prose } from "../lib/format.js";
import { choice, columnChoice } from "../ui/fields.js";
import { DISPERSION, SERIES, SPREAD, SUBJECT } from "./parts.js";
import { isTextbook, NONE, takesSpread } from "./request.js";
import { inGroups } from "./words.js";

/** @type {Options} */
const UNNAMED = [
  ["", "Automatic"],
  [NONE, "None"],
];

/** @param {State} state */
const modelled = (state) => !isTextbook(state);
/** Classes and times take only a subject. For classes, a part that is set stays, so that it can be cleared. @param {string} key */
const beyondSubjects = (key) => (/** @type {State} */ state) =>
  modelled(state) && !isCensored(state) && (!familyOf(state).categorical || Boolean(state[key]));

const modelField = () =>
  choice({ key: "noise", label: "Noise model", help: "How the rows scatter about the fit." }, [
    ["", "Follow the data"],
    ["plain", "The textbook’s"],
  ]);

/** @param {Dataset} dataset @param {boolean} banded @returns {[Part, Field][]} */
function partFields({ columns }, banded) {
  const subject = { key: "subject", label: "Subject", help: "Such as a patient with many visits.", when: modelled };
  const series = {
    key: "series",
    label: "Correlation along",
    help: "The time of a series.",
    when: beyondSubjects("series"),
  };
  const dispersion = {
    key: "dispersion",
    label: "Dispersion",
    help: "Whether the counts come in clumps.",
    when: (/** @type {State} */ state) => beyondSubjects("dispersion")(state) && !familyOf(state).has_scale,
  };
  const spread = {
    key: "spread",
    label: "Spread",
    help: "Whether the rows fan out.",
    when: (/** @type {State} */ state) => banded && beyondSubjects("spread")(state) && takesSpread(state),
  };
  const [dispersions, spreads] = /** @type {Options[]} */ ([
    [UNNAMED[0], ["fixed", "Fixed at 1"], ["estimated", "Estimated"]],
    [UNNAMED[0], ["constant", "Constant"], ["varying", "Varying"]],
  ]);
  return [
    [SUBJECT, columnChoice(subject, columns.filter(canGroup), UNNAMED)],
    [SERIES, columnChoice(series, columns.filter(isAxis), UNNAMED)],
    [DISPERSION, choice(dispersion, dispersions)],
    [SPREAD, choice(spread, spreads)],
  ];
}

/** A method without a band looks only for the parts that its rule can use. @param {Part} part @param {boolean} banded */
function absence(part, banded) {
  const none = banded ? "None found" : "None in use";
  return part === SUBJECT ? `${none} among the columns that the model leaves out.` : `${none}.`;
}

/** @param {Part} part @param {NoiseUsed[]} noises @param {Dataset} dataset @param {State} state */
function outcome(part, noises, dataset, state) {
  const [own, setting] = [noises.filter(part.within), state[part.key]];
  if (!own.length) return setting && setting !== part.off ? "It plays no part in this fit." : "";
  const what = prose(part.name(own, { dataset, family: state.family }), inGroups(own, noises));
  return `${setting ? "Fitted" : "Found"}: ${what}.`;
}

/** @param {Dataset} dataset @param {boolean} banded Only a band follows the spread. */
export function noiseSection(dataset, banded) {
  const parts = partFields(dataset, banded).map(([part, field]) => {
    const note = el("p", { className: "found", id: `found-${part.key}` });
    /** @type {Field} */
    const noted = (set) => {
      const control = field(set);
      const select = control.node.querySelector("select");
      select?.after(note);
      select?.setAttribute("aria-describedby", `${note.id} ${select.getAttribute("aria-describedby")}`);
      return control;
    };
    return { part, note, field: noted };
  });
  /** @type {Section} */
  const section = {
    title: "Noise",
    fields: [modelField(), ...parts.map(({ field }) => field)],
    unfolded: (state) => Boolean(state.noise) || parts.some(({ part }) => isChosen(state, part.key)),
  };

  /** @param {NoiseUsed[]} noises @param {State} state */
  function report(noises, state) {
    for (const { part, note } of parts)
      note.textContent = outcome(part, noises, dataset, state) || (state[part.key] ? "" : absence(part, banded));
  }

  function clear() {
    for (const { note } of parts) note.textContent = "";
  }
  return { section, report, clear };
}

/** Unfolds the section, and moves to it. */
export function openNoise() {
  const field = document.getElementById("field-noise");
  field?.closest("details")?.setAttribute("open", "");
  field?.closest("details")?.scrollIntoView({ block: "nearest" });
  field?.focus({ preventScroll: true });
}
