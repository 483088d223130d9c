// The eight equations of the natural cubic spline through three points.
import { number } from "../../lib/format.js";
import { dot, minus } from "../maths/vectors.js";

const UNKNOWNS = ["a₁", "b₁", "c₁", "d₁", "a₂", "b₂", "c₂", "d₂"];
const NONE = [0, 0, 0, 0];

/** What a, b, c and d are multiplied by in a + bx + cx² + dx³, and in its first two derivatives. @param {number} x */
const powers = (x) => [
  [1, x, x ** 2, x ** 3],
  [0, 1, 2 * x, 3 * x ** 2],
  [0, 0, 2, 6 * x],
];

/** @param {number[]} cubic @param {number} x */
export const valueAt = (cubic, x) => dot(cubic, powers(x)[0]);

/** @param {Point[]} points */
export function equations([[x1, y1], [x2, y2], [x3, y3]]) {
  /** @param {number} x */
  const left = (x, order = 0) => [...powers(x)[order], ...NONE];
  /** @param {number} x */
  const right = (x, order = 0) => [...NONE, ...powers(x)[order]];
  return [
    { says: "p₁ meets point 1", row: left(x1), equals: y1 },
    { says: "p₁ meets point 2", row: left(x2), equals: y2 },
    { says: "p₂ meets point 2", row: right(x2), equals: y2 },
    { says: "p₂ meets point 3", row: right(x3), equals: y3 },
    { says: "Slopes agree", row: minus(left(x2, 1), right(x2, 1)), equals: 0 },
    { says: "Curvatures agree", row: minus(left(x2, 2), right(x2, 2)), equals: 0 },
    { says: "No bend at point 1", row: left(x1, 2), equals: 0 },
    { says: "No bend at point 3", row: right(x3, 2), equals: 0 },
  ];
}

/** A sum such as "2a − b", without its zero terms. @param {number[]} factors @param {string[]} symbols */
export function written(factors, symbols = UNKNOWNS) {
  const terms = factors.map((factor, i) => {
    const size = number(Math.abs(factor), 5);
    return Math.abs(factor) < 1e-9
      ? ""
      : ` ${factor < 0 ? "−" : "+"} ${size === "1" && symbols[i] ? "" : size}${symbols[i]}`;
  });
  return terms.join("").replace(/^ \+ /, "").replace(/^ − /, "−") || "0";
}
