"""Cross-products of p ordinary columns and of q more for each level of a factor, with no matrix of levels by levels.

A row has one level, so H = [[A, C'], [C, D]] with D block diagonal. The levels are eliminated by the Schur complement
A - C'D⁻¹C. Coefficients come in that order: the p, then each level's q.

One array of (p + levels × q) × (p + q) holds [[A, 0], [C, the blocks of D]], so that those of several runs of rows
add up. A `root` has the same shape, with [[R, 0], [P, T]]: R'R inverts the Schur complement, P = D⁻¹C and T'T = D⁻¹.
"""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.errors import DataError
from batten.jit import kernel, kernel_array
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.gram_form import UNEVEN, WHOLE, GramForm
from batten.threads import blocks

_CACHED_ROWS = 8192


@dataclass(frozen=True)
class Arrow(GramForm):
    p: int
    levels: int
    q: int
    whole = False

    def parts(self, packed: Floats) -> tuple[Floats, Floats, Floats]:
        """p × p, (levels × q) × p, and levels × q × q."""
        p = self.p
        return packed[:p, :p], packed[p:, :p], packed[p:, p:].reshape(self.levels, self.q, self.q)

    def packed(self, corner: Floats, edge: Floats, own: Floats) -> Floats:
        p, packed = self.p, np.empty((self.p + len(edge), self.p + self.q))
        packed[:p, :p], packed[:p, p:], packed[p:, :p], packed[p:, p:] = corner, 0, edge, own.reshape(-1, self.q)
        return packed

    def _blockwise(self, own: Floats, v: Floats) -> Floats:
        """Blocks, with their `_levels_last`, times the levels' part of a vector or of each row of a matrix."""
        each = v[..., self.p :].reshape(*v.shape[:-1], self.levels, self.q).swapaxes(-1, -2)
        found = np.einsum("klj,...lj->...kj", own, np.ascontiguousarray(each))
        return np.asarray(found.swapaxes(-1, -2).reshape(*v.shape[:-1], self.levels * self.q))

    def times(self, gram: Floats, v: Floats) -> Floats:
        (a, c, d), p = self.parts(gram), self.p
        return np.append(a @ v[:p] + v[p:] @ c, c @ v[:p] + self._blockwise(_levels_last(d), v))

    def diagonal(self, gram: Floats) -> Floats:
        a, _, d = self.parts(gram)
        return np.append(np.diag(a), np.diagonal(d, axis1=1, axis2=2))

    def root(self, gram: Floats, s: Floats) -> Floats:
        (a, c, d), p = self.parts(gram), self.p
        t = _inverse_factors(_levels_last(d), s[p:].reshape(-1, self.q).T)
        half = _products(t, c.reshape(self.levels, self.q, p))
        flat, pulls = half.reshape(-1, p), _products(t.swapaxes(1, 2), half)
        return self.packed(WHOLE.root(a - flat.T @ flat, s[:p]), pulls.reshape(-1, p), t)

    def log_det(self, root: Floats) -> float:
        return float(-2 * np.log(self.diagonal(root)).sum())

    def solve(self, root: Floats, v: Floats) -> Floats:
        (r, pulls, t), p = self.parts(root), self.p
        shared = WHOLE.solve(r, v[..., :p] - v[..., p:] @ pulls)
        return np.concatenate([shared, self._blockwise(_inverses(t), v) - shared @ pulls.T], axis=-1)

    def _shared(self, root: Floats) -> tuple[Floats, Floats, Floats]:
        """H⁻¹ is U'U plus the blocks of D⁻¹, where U is [R, -E']. This gives R, E and those blocks."""
        r, pulls, t = self.parts(root)
        return r, pulls @ r.T, _inverses(t)

    def variances(self, root: Floats) -> Floats:
        r, e, own = self._shared(root)
        return np.append((r * r).sum(axis=0), np.einsum("ip,ip->i", e, e) + np.diagonal(own).ravel())

    def squared(self, root: Floats, penalties: Floats) -> Floats:
        (r, e, own), p, found = self._shared(root), self.p, np.empty(penalties.shape)
        each = e.reshape(self.levels, self.q, p)
        for s, out in zip(penalties, found, strict=True):
            inner, ridges = (r * s[:p]) @ r.T, s[p:].reshape(-1, self.q)
            for k in np.flatnonzero(ridges.any(axis=0)):
                inner += (each[:, k].T * ridges[:, k]) @ each[:, k]
            out[:p], out[p:] = (inner @ r * r).sum(axis=0), np.einsum("ip,ip->i", e @ inner, e)
        shared = np.array([[np.einsum("jp,jp->j", a, b) for a in each.swapaxes(0, 1)] for b in each.swapaxes(0, 1)])
        found[:, p:] += self._blockwise(own * (own + 2 * shared), penalties)
        return found

    def push(self, root: Floats, b: Floats, constraints: Floats) -> Floats:
        """The constraints are on the ordinary columns alone."""
        r, pulls, _ = self.parts(root)
        move = WHOLE.push(r, b[: self.p], constraints)
        return np.append(move, -pulls @ move)


def _levels_last(own: Floats) -> Floats:
    """NumPy is slow over many tiny blocks, and quick over the same entry of them all."""
    return np.array(own.transpose(1, 2, 0), order="C")


def _inverses(t: Floats) -> Floats:
    t = _levels_last(t)
    return np.asarray(np.einsum("lkj,lmj->kmj", t, t))


def _products(blocks: Floats, values: Floats) -> Floats:
    return blocks * values if blocks.shape[1] == 1 else np.ascontiguousarray(blocks) @ values


def _inverse_factors(d: Floats, ridges: Floats) -> Floats:
    """Of Cholesky's, for blocks with their `_levels_last`, which it overwrites. The answer has its levels first."""
    t = np.zeros_like(d)
    for k in range(len(d)):
        if not ((pivot := d[k, k] + ridges[k]) > 0).all():
            raise DataError(UNEVEN)
        t[k, k], size = 1, np.sqrt(pivot)
        t[k] /= size
        below = d[k + 1 :, k] / size
        d[k + 1 :, k + 1 :] -= below[:, None] * below
        t[k + 1 :] -= below[:, None] * t[k]
    return t.transpose(2, 0, 1)


@kernel
def _add_to_levels(codes: Ints, z: Floats, x: Floats, out: Floats) -> None:
    for i in range(len(codes)):
        level = np.uint64(codes[i])
        for k in range(len(z)):
            for j in range(len(x)):
                out[level, k, j] += z[k, i] * x[j, i]


@dataclass(frozen=True)
class LevelColumns:
    """Some rows of such a design: the `ordinary` columns, each row's level, and its q values `z`."""

    form: Arrow
    ordinary: Columns
    codes: Ints
    z: Floats

    def _summed(self, v: Floats) -> Floats:
        return np.bincount(self.codes, v, self.form.levels).astype(np.float64)

    def times(self, b: Floats) -> Floats:
        p, q = self.form.p, self.form.q
        return np.asarray(sum((b[p + k :: q][self.codes] * self.z[k] for k in range(q)), self.ordinary.times(b[:p])))

    def against(self, v: Floats) -> Floats:
        return np.append(self.ordinary.against(v), np.column_stack([self._summed(v * z) for z in self.z]))

    def cross(self, w: Floats) -> Floats:
        form, weighted = self.form, self.z * w
        edge, own = np.zeros((form.levels, form.q, form.p)), np.empty((form.levels, form.q, form.q))
        for rows in blocks(len(w), _CACHED_ROWS):
            _add_to_levels(
                self.codes[rows], weighted[:, rows].copy(), kernel_array(self.ordinary.on(rows).matrix()), edge
            )
        for k, other in zip(*np.triu_indices(form.q), strict=True):
            own[:, k, other] = own[:, other, k] = self._summed(weighted[k] * self.z[other])
        return form.packed(self.ordinary.cross(w), edge.reshape(-1, form.p), own)

    def variances(self, root: Floats) -> Floats:
        """x'H⁻¹x for each row x."""
        return self.variances_from(*self.form.parts(root))

    def variances_from(self, r: Floats, pulls: Floats, t: Floats) -> Floats:
        pulls, found = pulls.reshape(-1, self.form.q, self.form.p), np.empty(len(self.codes))
        for rows in blocks(len(found), _CACHED_ROWS):
            codes, z = self.codes[rows], self.z[:, rows]
            x = (self.ordinary.on(rows).matrix().T - np.einsum("ki,ikp->ip", z, pulls[codes])) @ r.T
            own = np.einsum("lki,ki->li", _levels_last(t[codes]), z)
            found[rows] = np.einsum("ip,ip->i", x, x) + np.einsum("li,li->i", own, own)
        return found
