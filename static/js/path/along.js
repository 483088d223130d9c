// The models along a path, which need no request.
import { cutsOf, pathsOf } from "./classes.js";

/** The place on the path nearest to λ. @param {PenalisedFit} fit @param {number} lambda */
function nearest({ lambdas }, lambda) {
  const gaps = lambdas.map((one) => Math.abs((one ?? Infinity) - lambda));
  return Math.max(gaps.indexOf(Math.min(...gaps)), 0);
}

/** The fit, had it chosen the path's nearest λ. @param {PenalisedFit} fit @param {number} lambda @returns {PenalisedFit} */
export function along(fit, lambda) {
  const [i, names] = [nearest(fit, lambda), Object.keys(fit.scales)];
  const links = pathsOf(fit).map(({ level, intercepts, coefficients }) => {
    const slopes = names.map((name) => [name, Object.hasOwn(coefficients, name) ? coefficients[name][i] : 0]);
    return { level, intercept: intercepts?.[i], coefficients: Object.fromEntries(slopes) };
  });
  const cuts = fit.cuts && Object.fromEntries(cutsOf(fit, fit.cuts).map(([level, cut]) => [level, cut[i]]));
  const model = fit.classes ? { classes: Object.fromEntries(links.map((link) => [link.level, link])) } : links[0];
  const { q, relax } = fit.chosen;
  const numbers = { lambda: fit.lambdas[i], df: fit.df[i], deviance: fit.deviance[i], bound: fit.bounds[i] };
  const chosen = { by: "lambda", q, relax, ...numbers, optimality: fit.optimality[i], ...model, cuts };
  const scores = { concordance: undefined, held_out_concordance: fit.cv?.concordance?.[i] };
  return { ...fit, ...scores, chosen: /** @type {PenalisedFit["chosen"]} */ (chosen) };
}
