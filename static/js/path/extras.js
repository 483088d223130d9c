// The further plots that a path may come with.
import { counted, number } from "../lib/format.js";

const TOLD = 8;

/** @param {PenalisedFit} fit */
function stepsCaption({ steps = [] }) {
  const told = steps.slice(0, TOLD).map(({ action, column }) => (action === "add" ? column : `${column} leaves`));
  const more = steps.length > TOLD ? `, and ${counted(steps.length - TOLD, "more step")}` : "";
  return `A column joins when it is as correlated with the residual as those that are moving: ${told.join(", ")}${more}.`;
}

/** @param {PenalisedFit} fit */
function stabilityCaption({ stability }) {
  const sure = Object.values(stability?.shares ?? {}).filter((share) => (share ?? 0) >= 0.8).length;
  return `At the chosen λ, over ${stability?.resamples} random halves of the rows. ${counted(sure, "term")} reached 80%; a term far below that is in or out by luck.`;
}

/** @param {PenalisedFit} fit */
function traceCaption({ traces }) {
  const ends = (traces ?? []).map(({ solver, iterations, converged }) => {
    return `${solver} ${converged ? "" : "more than "}${number(iterations.at(-1))}`;
  });
  return `Iterations from the null model to the optimum at the chosen λ: ${ends.join(", ")}.`;
}

/** Plots on the λ axis of the path. @param {PenalisedFit} fit */
export function companion(fit) {
  const { groups, correlations } = fit.figures ?? {};
  if (correlations) return { title: "Correlations along the path", figure: correlations, caption: stepsCaption(fit) };
  return { title: "Paths by group", figure: groups, caption: "The length of each group’s coefficients, per SD." };
}

/** @param {PenalisedFit} fit */
export function extras(fit) {
  return [
    ["stability", "How often each term is selected", stabilityCaption(fit)],
    ["candidates", "Penalties tried", "Each at its best λ, ± one standard error. The path is that of the lowest."],
    ["trace-iterations", "Progress by iteration", traceCaption(fit)],
    ["trace-objective", "The objective", "How far each solver is above the least value that any reached."],
    ["trace-seconds", "Progress in time", "An iteration costs more in some solvers than in others."],
  ].flatMap(([name, title, caption]) => (fit.figures?.[name] ? [{ title, figure: fit.figures[name], caption }] : []));
}
