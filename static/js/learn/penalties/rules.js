// What each penalty does to one coefficient, and the prior that it stands for.
import { Cache } from "../../lib/cache.js";
import { number } from "../../lib/format.js";
import { Panel } from "../../ui/panel.js";
import { inTurn } from "../kit/engine.js";
import { axis, figure, GREY, line, pen } from "../kit/figures.js";
import { slider } from "../kit/settings.js";
import { spaced, sum } from "../maths/vectors.js";
import { ALPHA, elasticNet, GROUP, LAMBDA, LASSO, lq, Q, RIDGE } from "./penalties.js";
import { penalised } from "./problem.js";

/** n / σ², which turns λ into the prior's rate. */
const PRECISION = 4;
/** The other coefficient of a group. */
const PARTNER = 1;
const Z = spaced(0, 3, 61);
const [lambda, q, alpha] = [LAMBDA, Q, ALPHA].map(slider);
const [rulesPanel, priorsPanel] = ["thresholds", "priors"].map((id) => new Panel(id));
for (const { node } of [rulesPanel, priorsPanel]) node.classList.add("square");
/** @type {Cache<number[]>} */
const cache = new Cache();

/** @param {Penalty} penalty @param {number} value */
const inCompany = (penalty, value) => (penalty === GROUP ? [value, PARTNER] : [value]);

/** The engine's coefficient at each of Z. @param {Penalty} penalty @param {number} strength @param {AbortSignal} signal */
function ruleOf(penalty, strength, signal) {
  const solutions = Z.map((z) => inCompany(penalty, z));
  const make = async () => (await penalised(solutions, 0, penalty, [strength], signal)).map(([[b]]) => b);
  return cache.get([penalty.request, strength], make, signal);
}

/** With a gap where the rule jumps, so that the jump is not drawn as a wall. @param {number[]} values @param {number} jump */
const parted = (values, jump) => values.flatMap((value, i) => (i === jump ? [null, value] : [value]));

/** The density proportional to exp(-rate P(b)). @param {Penalty} penalty @param {number} rate */
function priorOf(penalty, rate) {
  /** @param {number} b */
  const height = (b) => Math.exp(-rate * penalty.value(inCompany(penalty, b)));
  // Integrating over log b copes with both the spike and the long tails of a small q.
  const area = 2 * 0.05 * sum(spaced(-25, 25, 1001).map((log) => height(Math.exp(log)) * Math.exp(log)));
  return (/** @type {number} */ b) => height(b) / area;
}

/** @type {Exhibit} */
export const rules = {
  id: "rules",
  settings: [lambda, q, alpha],
  parts: [rulesPanel.node, priorsPanel.node],
  async prepare(state, job) {
    const strength = lambda.read(state);
    const penalties = [LASSO, RIDGE, elasticNet(alpha.read(state)), lq(q.read(state)), GROUP];
    const curves = await inTurn(penalties, job, (penalty) => ruleOf(penalty, strength, job.signal));
    const [lasso, ridge, net, power, group] = curves.map((curve) => number(curve[Z.indexOf(2)], 3));
    return {
      finding:
        `A least-squares coefficient of 2 becomes ${lasso} under the lasso, ${ridge} under ridge, ${net} under the ` +
        `elastic net, ${power} with q = ${q.read(state)}, and ${group} in a group.`,
      note: `The group has a second coefficient: its z is ${PARTNER} in the rule, and its b is ${PARTNER} in the prior. The first reaches 0 only when both do.`,
      draw() {
        const drawn = curves.map((curve, i) => {
          const jump = i === 3 && q.read(state) < 1 ? curve.findIndex((b) => b > 0) : -1;
          return line("rule", parted(Z, jump), parted(curve, jump), pen(i), { name: penalties[i].name });
        });
        const same = line("same", [0, 3], [0, 3], { color: GREY, width: 0.75 });
        rulesPanel.show(
          "Thresholding rules",
          figure([same, ...drawn], axis("Least-squares coefficient z"), axis("Penalised coefficient")),
          `Each z is one fit by the engine, and a negative z only changes the sign. The thin diagonal is no penalty.`,
        );
        const b = spaced(-2.5, 2.5, 501);
        const priors = penalties.map((penalty, i) =>
          line("prior", b, b.map(priorOf(penalty, PRECISION * strength)), pen(i), { name: penalty.name }),
        );
        const tallest = Math.max(...priors.map(({ y }) => y[250]));
        const up = axis("Density", { range: [0, Math.min(1.05 * tallest, 2.2 * priors[0].y[250])] });
        priorsPanel.show(
          "The matching priors",
          figure(priors, axis("Coefficient b"), up),
          `For n / σ² = ${PRECISION}. Each has an area of 1, and a tall spike runs off the top.`,
        );
      },
    };
  },
};
