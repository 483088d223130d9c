// The penalties, scaled as the API scales them, and the settings that both exhibits share.
import { indices, sum } from "../maths/vectors.js";

export const LAMBDA = { key: "lambda", label: "Strength λ", min: 0.05, max: 1.5, step: 0.05, initial: 0.6 };
export const Q = { key: "q", label: "Power q", min: 0.3, max: 2, step: 0.1, initial: 0.5 };
export const ALPHA = { key: "alpha", label: "Lasso share α", min: 0, max: 1, step: 0.05, initial: 0.5 };

/** @param {number[]} b */
const zeros = (b) => indices(b.length).filter((j) => b[j] === 0);

/** @param {number} q @returns {Penalty} */
export const lq = (q, name = `ℓq, q = ${q}`) => ({
  name,
  request: { kind: "lq", q },
  value: (b) => sum(b.map((one) => Math.abs(one) ** q)) / q,
  corners: (b) => (q <= 1 ? zeros(b) : []),
});
export const LASSO = lq(1, "Lasso");
export const RIDGE = lq(2, "Ridge");

/** @param {number} alpha @returns {Penalty} */
export const elasticNet = (alpha) => ({
  name: `Elastic net, α = ${alpha}`,
  request: { kind: "elastic-net", alpha },
  value: (b) => alpha * LASSO.value(b) + (1 - alpha) * RIDGE.value(b),
  corners: (b) => (alpha ? zeros(b) : []),
});

/** The first two coefficients are a group, and a third stands alone. @type {Penalty} */
export const GROUP = {
  name: "Group lasso",
  request: { kind: "group-lasso", groups: [["b1", "b2"]] },
  value: ([b1, b2, b3 = 0]) => Math.SQRT2 * Math.hypot(b1, b2) + Math.abs(b3),
  corners: (b) => zeros(b).filter((j) => j === 2 || !(b[0] || b[1])),
};
