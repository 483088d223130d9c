// Linear algebra for matrices of a few dozen rows. A matrix is a list of its rows.
import { argmin, dot, indices, sum } from "./vectors.js";

/** @param {number} size */
export const identity = (size) => indices(size).map((i) => indices(size).map((j) => Number(i === j)));

/** @param {Matrix} matrix */
export const transposed = (matrix) => matrix[0].map((_, j) => matrix.map((row) => row[j]));

/** @param {Matrix} matrix @param {number[]} vector */
export const times = (matrix, vector) => matrix.map((row) => dot(row, vector));

/** Gauss-Jordan elimination with partial pivoting. @param {Matrix} matrix @param {number[]} right */
export function solve(matrix, right) {
  let rows = matrix.map((row, i) => [...row, right[i]]);
  for (const k of indices(rows.length)) {
    const best = k + argmin(rows.slice(k).map((row) => -Math.abs(row[k])));
    [rows[k], rows[best]] = [rows[best], rows[k]];
    const pivot = rows[k].map((value, _, row) => value / row[k]);
    rows = rows.map((row, i) => (i === k ? pivot : row.map((value, j) => value - row[k] * pivot[j])));
  }
  return rows.map((row) => row[rows.length]);
}

/** Gram-Schmidt. The second pass removes what rounding left of the first. @param {Matrix} vectors */
export function orthonormal(vectors) {
  /** @type {Matrix} */
  const done = [];
  for (let vector of vectors) {
    for (const unit of [...done, ...done]) {
      const along = dot(unit, vector);
      vector = vector.map((value, i) => value - along * unit[i]);
    }
    const length = Math.hypot(...vector);
    done.push(vector.map((value) => value / length));
  }
  return done;
}

/** Turns two vectors in their own plane, in place.
 * @param {number[]} a @param {number[]} b @param {number} cos @param {number} sin
 */
function rotate(a, b, cos, sin) {
  for (let i = 0; i < a.length; i++) {
    const first = a[i];
    a[i] = cos * first - sin * b[i];
    b[i] = sin * first + cos * b[i];
  }
}

/** The eigenvalues of a symmetric matrix, largest first, and their vectors, by Jacobi's rotations.
 * @param {Matrix} matrix
 */
export function eigen(matrix) {
  // The rotations are applied to V and to VA together; VAV' is then diagonal.
  const [vectors, images] = [identity(matrix.length), matrix.map((row) => [...row])];
  const negligible = 1e-15 * Math.sqrt(sum(matrix.map((row) => dot(row, row))));
  for (let sweep = 0, turned = true; turned && sweep < 30; sweep++) {
    turned = false;
    for (let p = 0; p < matrix.length; p++) {
      for (let q = p + 1; q < matrix.length; q++) {
        const off = (dot(images[p], vectors[q]) + dot(images[q], vectors[p])) / 2;
        if (Math.abs(off) <= negligible) continue;
        const angle = Math.atan((2 * off) / (dot(images[q], vectors[q]) - dot(images[p], vectors[p]))) / 2;
        for (const rows of [vectors, images]) rotate(rows[p], rows[q], Math.cos(angle), Math.sin(angle));
        turned = true;
      }
    }
  }
  const pairs = vectors.map((vector, k) => ({ vector, value: dot(images[k], vector) }));
  pairs.sort((a, b) => b.value - a.value);
  return { values: pairs.map(({ value }) => value), vectors: pairs.map(({ vector }) => vector) };
}
