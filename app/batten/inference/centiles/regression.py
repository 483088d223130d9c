"""A surface on the fitted rows, moved by steps of penalised scoring that also choose its smoothness."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from batten.arrays import Floats
from batten.inference.centiles.surfaces import CentileInputs, LawSurface, LevelsPart, SurfacePart

_UPDATES, _HALVINGS = 4, 6


@cache
def _bends(size: int) -> Floats:
    """The coefficients of B-splines for each second difference."""
    return np.asarray(np.linalg.pinv(np.diff(np.eye(size), 2, axis=0)), np.float64)


@cache
def _bends_round(size: int) -> Floats:
    """The same round a circle, where the last three are the first again."""
    same = np.eye(size - 3)
    inverse = np.linalg.pinv(np.roll(same, 1, 0) - 2 * same + np.roll(same, -1, 0), rcond=1e-10)
    return np.asarray(inverse[np.arange(size) % (size - 3)], np.float64)


def _groups(part: SurfacePart) -> Iterator[Floats]:
    """Maps to its values, from coefficients that share one ridge: a spline's line, and then its bends."""
    size = len(part.values)
    if isinstance(part, LevelsPart):
        yield np.eye(size)
    elif part.axis.repeats:
        yield _bends_round(size)
    else:
        yield np.linspace(-1, 1, size)[:, None]
        yield _bends(size)


class SurfaceFit:
    """Each ridge follows Schall's rule, whose fixed point is REML's, times a `caution` that asks for more evidence.
    `prior` is a fixed ridge on the level, and the least on anything else. Matrices have a column for each row."""

    def __init__(
        self, parts: Sequence[SurfacePart], rows: CentileInputs, caution: float = 1.0, prior: float = 0.0
    ) -> None:
        self._parts, self._caution, self._prior = parts, caution, prior
        groups = [list(_groups(part)) for part in parts]
        self._maps, sizes = list(map(np.hstack, groups)), [1, *(one.shape[1] for own in groups for one in own)]
        blocks = (own.T @ part.basis(rows) for own, part in zip(self._maps, parts, strict=True))
        self._x = np.vstack([np.ones((1, rows.table.rows)), *blocks])
        self._centres = np.append(0, self._x[1:].mean(axis=1))
        self._x -= self._centres[:, None]
        self._group, self._ridges = np.repeat(np.arange(len(sizes)), sizes), np.empty(0)
        self._b, self._w, self._covariance = np.zeros(len(self._x)), np.zeros(1), np.zeros((len(self._x),) * 2)
        self.values, self.df = np.zeros(rows.table.rows), 0.0

    def start_at(self, level: float) -> None:
        self._b[0] = level
        self.values = self._b @ self._x

    def step(
        self, score: Floats, w: Floats, likelihood: Callable[[Floats], float] | None = None, most: float = np.inf
    ) -> None:
        """From the log `likelihood`'s slope and expected curvature in each row's value. It moves none by more than
        `most`, and is halved until it gains."""
        weighted = self._x * np.sqrt(w)
        gram, self._w = weighted @ weighted.T, w
        wanted = self._solved(gram, self._x @ score + gram @ self._b)
        wanted = self._b + (wanted - self._b) / max(np.abs(wanted @ self._x - self.values).max() / most, 1)
        ridge = self._ridges[self._group] / 2
        before = likelihood(self.values) - ridge @ self._b**2 if likelihood else -np.inf
        for _ in range(_HALVINGS):
            values = wanted @ self._x
            if likelihood is None or likelihood(values) - ridge @ wanted**2 >= before:
                self._b, self.values = wanted, values
                return
            wanted = (wanted + self._b) / 2

    def _solved(self, gram: Floats, target: Floats) -> Floats:
        sizes = np.bincount(self._group, np.diag(gram)) + 1e-9 * gram[0, 0] + 1e-300
        self._ridges = self._ridges if len(self._ridges) else 1e-4 * sizes
        self._ridges[0] = self._prior + 1e-300
        for update in range(_UPDATES + 1):
            self._covariance = np.linalg.inv(gram + np.diag(self._ridges[self._group]))
            b, df = self._covariance @ target, np.bincount(self._group, (self._covariance * gram).sum(axis=1))
            if update < _UPDATES:
                ridges = self._caution * df / (np.bincount(self._group, b * b) + 1e-300)
                self._ridges[1:] = ridges.clip(1e-11 * sizes + self._prior, 300 * sizes + self._prior)[1:]
        self.df = float(df.sum())
        return b

    def leverage(self) -> Floats:
        return np.asarray(((self._covariance @ self._x) * self._x).sum(axis=0) * self._w)

    def surface(self) -> LawSurface:
        own = np.split(self._b[1:], np.cumsum([one.shape[1] for one in self._maps])[:-1])
        parts = [replace(part, values=to @ b) for part, to, b in zip(self._parts, self._maps, own, strict=False)]
        return LawSurface(float(self._b[0] - self._centres @ self._b), parts)
