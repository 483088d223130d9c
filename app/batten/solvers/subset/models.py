"""Unpenalised models on some terms of many, each of which can give its neighbours with one term more or less."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.families.likelihood import Likelihood
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.deviance_sums import RowsInMemory, SummedLoss, measure
from batten.solvers.glm.linear_fit import triangle_of
from batten.solvers.glm.newton import Optimum, penalised_irls
from batten.solvers.subset.projection import Candidates, Projection


@dataclass(frozen=True)
class ScaledProblem:
    """A problem whose candidates are the columns less `centre`, over `scale`. A least-squares response is likewise less
    `level`, over `unit`."""

    likelihood: Likelihood
    centre: Floats
    scale: Floats
    level: float
    unit: float


@dataclass(frozen=True)
class SubsetModel(ABC):
    problem: ScaledProblem
    projection: Projection

    @property
    def terms(self) -> tuple[int, ...]:
        return self.projection.terms

    @property
    def df(self) -> int:
        return len(self.projection.kept) + 1

    @property
    def residual_df(self) -> int:
        return len(self.problem.likelihood.y) - self.df

    @property
    @abstractmethod
    def deviance(self) -> float:
        """Exactly 0 for an exact fit."""

    @property
    @abstractmethod
    def slack(self) -> float:
        """Deviances this close to the model's own are tied with it."""

    def add(self, *terms: int) -> Self:
        return self._neighbour(self.projection.add(*terms))

    def drop(self, term: int) -> Self:
        return self._neighbour(self.projection.drop(term))

    def _neighbour(self, projection: Projection) -> Self:
        return replace(self, projection=projection)

    @abstractmethod
    def losses(self) -> Floats:
        """The rise in deviance without each term; for a likelihood, Wald's approximation to it."""

    @abstractmethod
    def _solution(self) -> tuple[float, Floats]:
        """The level, and the coefficients of the projection's q."""

    def coefficients(self) -> tuple[float, list[int], Floats]:
        """The link at the columns' centre, the columns in use, and their slopes in the data's units."""
        (level, effects), kept = self._solution(), self.projection.kept
        return level, kept, self.projection.solve(effects) / self.problem.scale[kept]


@dataclass(frozen=True)
class LeastSquaresModel(SubsetModel):
    @property
    def deviance(self) -> float:
        return self.projection.rss * self.problem.unit**2

    @property
    def slack(self) -> float:
        return float(1e-10 * self.projection.rss + 1e-15 * np.sqrt(self.projection.rss)) * self.problem.unit**2

    def losses(self) -> Floats:
        return self.projection.losses() * self.problem.unit**2

    def _solution(self) -> tuple[float, Floats]:
        return self.problem.level, self.projection.q @ self.projection.of.y * self.problem.unit


@dataclass(frozen=True)
class GeneralisedModel(SubsetModel):
    """Solved by IRLS on the projection's orthonormal columns from a neighbour's link."""

    near: Floats

    @cached_property
    def _fit(self) -> tuple[Optimum, Floats, float]:
        """Also the link and the deviance."""
        likelihood = self.problem.likelihood
        x = np.vstack([np.full(len(self.near), len(self.near) ** -0.5), self.projection.q])
        rows, scale = RowsInMemory(Dense(x), likelihood, level=0.0), min(likelihood.floor, likelihood.total_weight)
        starts = x @ self.near, x.sum(axis=1) * self.problem.level
        loss = SummedLoss(rows, measure(rows, min(starts, key=lambda b: np.fmin(likelihood.deviance(b @ x), np.inf))))
        found = penalised_irls(loss, np.zeros(len(x)), lambda step: not loss.current.gradient @ step > 1e-15 * scale)
        found = found._replace(step=found.step @ x)
        return found, found.point.b @ x, 0.0 if found.point.deviance < 1e-10 * scale else found.point.deviance

    @property
    def deviance(self) -> float:
        return self._fit[2]

    @property
    def slack(self) -> float:
        return 1e-9 * self.deviance

    def _neighbour(self, projection: Projection) -> Self:
        return replace(self, projection=projection, near=self._fit[1])

    def _solution(self) -> tuple[float, Floats]:
        b = self._fit[0].point.b
        return float(b[0]) / len(self.near) ** 0.5, b[1:]

    @cached_property
    def _wald(self) -> tuple[Floats, Floats]:
        """The kept columns' coefficients, and a matrix whose cross-products by row are their covariance."""
        return self.projection.solve(self._fit[0].point.b[1:]), self.projection.solve(self._fit[0].root.T[1:])

    @property
    def dispersion(self) -> float:
        """Pearson's if the family has a scale, and otherwise 1."""
        rows, family = self.problem.likelihood, self.problem.likelihood.family
        if not family.has_scale:
            return 1.0
        mean = family.link.inverse(rows.link(self._fit[1]))
        return float(np.divide(rows.w @ ((rows.y - mean) ** 2 / family.variance(mean)), self.residual_df))

    def z(self, column: int) -> float:
        """Wald's statistic, which is undefined under separation."""
        (b, root), place = self._wald, self.projection.kept.index(column)
        settled = self._fit[0].outcome.status == "converged" and np.abs(self._fit[0].step).max() < 0.01
        return float(b[place] / np.linalg.norm(root[place])) if settled else np.nan

    def losses(self) -> Floats:
        (b, root), owners = self._wald, self.projection.of.owners[self.projection.kept]
        whitened = (np.linalg.lstsq(root[owners == term], b[owners == term])[0] for term in self.terms)
        return np.array([one @ one for one in whitened])


def _standardise(rows: Floats, w: Floats) -> tuple[Floats, Floats]:
    """Centres each of `rows` in place, and gives it a weighted length of 1. A constant one becomes exactly 0."""
    origin = rows[:, np.argmax(w)].copy()
    rows -= origin[:, None]
    shift = rows @ (w / w.sum())
    rows -= shift[:, None]
    scale = np.sqrt(np.einsum("ij,ij,j->i", rows, rows, w))
    scale[scale == 0] = 1.0
    rows /= scale[:, None]
    return origin + shift, scale


def empty_subset(columns: Floats, starts: Ints, likelihood: Likelihood) -> SubsetModel:
    """The model with only an intercept. `columns` is p × n and is overwritten; `starts` is as in `Candidates`."""
    p, n = columns.shape
    if not likelihood.family.least_squares:
        level = likelihood.family.start(likelihood)
        problem = ScaledProblem(likelihood, *_standardise(columns, np.ones(n)), level, 1.0)
        return GeneralisedModel(problem, Candidates(columns, np.zeros(n), starts, 0.0).empty(), np.full(n, level))
    w, offset = likelihood.w, likelihood.link(np.zeros(n))
    y = likelihood.y - offset
    (level,), (unit,) = _standardise(y[None], w)
    problem = ScaledProblem(likelihood, *_standardise(columns, w), float(level), float(unit))
    rounding = w @ (1e-15 * (np.abs(likelihood.y) + np.abs(offset)) / unit) ** 2
    # With more rows than columns, a triangle has the same cross-products in less room.
    both = np.ascontiguousarray(triangle_of(columns, w, y).T) if n > p + 1 else np.vstack([columns, y]) * np.sqrt(w)
    return LeastSquaresModel(
        problem, Candidates(both[:p], both[p], starts, float(np.clip(rounding, 1e-25, 1e-8))).empty()
    )
