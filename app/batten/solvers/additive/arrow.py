"""Cross-products of p ordinary columns and of q more for each level of a factor, with no matrix of levels by levels.

A row has one level, so H = [[A, C'], [C, D]] with D block diagonal. The levels are eliminated by the Schur complement
A - C'D⁻¹C. Coefficients come in that order: the p, then each level's q.

One array of (p + levels × q) × (p + q) holds [[A, 0], [C, the blocks of D]], so that those of several runs of rows
add up. A `root` has the same shape, with [[R, 0], [P, T]]: R'R inverts the Schur complement, P = D⁻¹C and T'T = D⁻¹.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from batten.arrays import Floats, Ints
from batten.errors import DataError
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
        return np.block([[corner, np.zeros((self.p, self.q))], [edge, own.reshape(-1, self.q)]])

    def _blockwise(self, own: Floats, v: Floats) -> Floats:
        """Symmetric blocks times the levels' part of a vector, or of each row of a matrix."""
        each = v[..., self.p :].reshape(*v.shape[:-1], self.levels, self.q)
        return np.asarray(np.einsum("jkl,...jl->...jk", own, each).reshape(*v.shape[:-1], -1))

    def times(self, gram: Floats, v: Floats) -> Floats:
        (a, c, d), p = self.parts(gram), self.p
        return np.append(a @ v[:p] + v[p:] @ c, c @ v[:p] + self._blockwise(d, v))

    def diagonal(self, gram: Floats) -> Floats:
        a, _, d = self.parts(gram)
        return np.append(np.diag(a), np.diagonal(d, axis1=1, axis2=2))

    def root(self, gram: Floats, s: Floats) -> Floats:
        (a, c, d), p = self.parts(gram), self.p
        try:
            t = np.linalg.inv(np.linalg.cholesky(d + s[p:].reshape(-1, self.q, 1) * np.eye(self.q)))
        except np.linalg.LinAlgError:
            raise DataError(UNEVEN) from None
        half = np.einsum("jkl,jlp->jkp", t, c.reshape(self.levels, self.q, p))
        flat = half.reshape(-1, p)
        return self.packed(WHOLE.root(a - flat.T @ flat, s[:p]), np.einsum("jlk,jlp->jkp", t, half).reshape(-1, p), t)

    def log_det(self, root: Floats) -> float:
        return float(-2 * np.log(self.diagonal(root)).sum())

    def solve(self, root: Floats, v: Floats) -> Floats:
        (r, pulls, t), p = self.parts(root), self.p
        shared = WHOLE.solve(r, v[..., :p] - v[..., p:] @ pulls)
        return np.concatenate([shared, self._blockwise(_inverses(t), v) - shared @ pulls.T], axis=-1)

    def _shared(self, root: Floats) -> tuple[Floats, Floats]:
        """U, and the blocks of D⁻¹. H⁻¹ is U'U plus those."""
        r, pulls, t = self.parts(root)
        return np.hstack([r, -r @ pulls.T]), _inverses(t)

    def variances(self, root: Floats) -> Floats:
        u, own = self._shared(root)
        return np.asarray((u**2).sum(axis=0) + np.append(np.zeros(self.p), np.diagonal(own, axis1=1, axis2=2)))

    def squared(self, root: Floats, penalties: Floats) -> Floats:
        u, own = self._shared(root)
        found = np.array([((u[:, s > 0] * s[s > 0]) @ u[:, s > 0].T @ u * u).sum(axis=0) for s in penalties])
        each = u[:, self.p :].reshape(self.p, self.levels, self.q)
        found[:, self.p :] += self._blockwise(own * (own + 2 * np.einsum("pjk,pjl->jkl", each, each)), penalties)
        return found

    def push(self, root: Floats, b: Floats, constraints: Floats) -> Floats:
        """The constraints are on the ordinary columns alone."""
        r, pulls, _ = self.parts(root)
        move = WHOLE.push(r, b[: self.p], constraints)
        return np.append(move, -pulls @ move)


def _inverses(t: Floats) -> Floats:
    return np.asarray(np.einsum("jlk,jlm->jkm", t, t))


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
        own = b[self.form.p :].reshape(-1, self.form.q).T
        return np.asarray(self.ordinary.times(b[: self.form.p]) + (own[:, self.codes] * self.z).sum(axis=0))

    def against(self, v: Floats) -> Floats:
        return np.append(self.ordinary.against(v), np.column_stack([self._summed(v * z) for z in self.z]))

    def cross(self, w: Floats) -> Floats:
        form, n = self.form, len(w)
        places = (self.codes[:, None] * form.q + np.arange(form.q)).ravel()
        weighted = (self.z * w).T.ravel(), places, form.q * np.arange(n + 1)
        edge = sparse.csc_array(weighted, shape=(form.levels * form.q, n)) @ self.ordinary.matrix().T
        own = np.array([[self._summed(w * first * second) for first in self.z] for second in self.z])
        return form.packed(self.ordinary.cross(w), edge, own.T)

    def variances(self, root: Floats) -> Floats:
        """x'H⁻¹x for each row x."""
        return self.variances_from(*self.form.parts(root))

    def variances_from(self, r: Floats, pulls: Floats, t: Floats) -> Floats:
        pulls, found = pulls.reshape(-1, self.form.q, self.form.p), np.empty(len(self.codes))
        for rows in blocks(len(found), _CACHED_ROWS):
            codes, z = self.codes[rows], self.z[:, rows]
            x = self.ordinary.on(rows).matrix().T - np.einsum("ki,ikp->ip", z, pulls[codes])
            found[rows] = ((x @ r.T) ** 2).sum(axis=1) + (np.einsum("ilk,ki->il", t[codes], z) ** 2).sum(axis=1)
        return found
