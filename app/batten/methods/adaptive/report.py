"""What is reported of any adaptive model."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from batten.arrays import Flags, Floats
from batten.data.table import cells
from batten.families.classes import Classes
from batten.methods.adaptive.figures import adaptive_figures
from batten.methods.adaptive.fit import FittedAdaptive
from batten.methods.adaptive.request import CURVES, AdaptiveRequest
from batten.methods.adaptive.result import (
    ChosenSize,
    ClassDependence,
    DependenceGrid,
    Importance,
    PartialDependence,
    SizeValidation,
)
from batten.methods.method import Report
from batten.results.common import Figure
from batten.selection.rules import Validation
from batten.solvers.mars.hinges import Hinges
from batten.solvers.trees.forest import Forest

_POINTS = 51
_AVERAGED_ROWS = 2_000


class AdaptiveReport(Report):
    fit: FittedAdaptive
    request: AdaptiveRequest

    @abstractmethod
    def _worth(self) -> Floats:
        """Each column's importance."""

    def _fields(self) -> dict[str, Any]:
        fit, columns, asked = self.fit, self.fit.frame.inputs.columns, self.request.partial_dependence
        share, null = shares(self._worth()), fit.frame.null_deviance
        ranked = np.argsort(-share.round(12), kind="stable").tolist()
        drawn = [j for j in ranked[:CURVES] if share[j] > 0] if asked is None else map(columns.index, asked)
        return {
            "chosen": ChosenSize(by=fit.rule, size=fit.size),
            "deviance": fit.deviance,
            "deviance_explained": 1 - fit.deviance / null if null > 0 else None,
            "importance": [Importance(column=columns[j], share=share[j]) for j in ranked],
            "partial_dependence": [self._dependence(j) for j in dict.fromkeys(drawn)],
        }

    def _dependence(self, j: int) -> DependenceGrid:
        inputs, x = self.fit.frame.inputs, self.fit.frame.x
        moved, is_number = inputs.owner == j, j < len(inputs.kinds)
        values = _grid(x[j], self.fit.models[0], j)[None] if is_number else np.eye(int(moved.sum()))
        grid = np.zeros((len(moved), values.shape[1]))
        grid[moved] = values
        if not is_number:
            levels = list(inputs.categories[j - len(inputs.kinds)].levels)
            return self._along(DependenceGrid(column=inputs.columns[j], type="category", x=levels), moved, grid)
        kind, deciles = inputs.kinds[j], np.quantile(x[j], np.linspace(0, 1, 11), method="nearest")
        along = DependenceGrid(
            column=inputs.columns[j], type=kind, x=cells(values[0], kind), deciles=cells(deciles, kind)
        )
        return self._along(along, moved, grid)

    def _along(self, along: DependenceGrid, moved: Flags, grid: Floats) -> DependenceGrid:
        # A sum of products is averaged in one pass, but every row must be sent down every tree.
        many = isinstance(model := self.fit.models[0], Forest) and len(model.roots) > 1
        link = model.dependence(*self._averaged(_AVERAGED_ROWS if many else None), moved, grid)
        return PartialDependence(**dict(along), link=link.tolist())

    def _averaged(self, most: int | None) -> tuple[Floats, Floats]:
        """At most so many of the rows, and their shares of the weight."""
        frame, n = self.fit.frame, self.fit.frame.x.shape[1]
        rows = np.random.default_rng(0).choice(n, most, replace=False) if most and n > most else slice(None)
        return frame.x[:, rows], shares(frame.likelihood.w[rows])

    def figures(self) -> dict[str, Figure]:
        return adaptive_figures(self.result, self.fit.frame.table.times)


class ClassTreesReport(AdaptiveReport):
    @property
    def family(self) -> Classes:
        return cast(Classes, self.fit.frame.family)

    @abstractmethod
    def _mean_chances(self, moved: Flags, grid: Floats) -> Floats:
        """Classes × rows of the grid."""

    def _along(self, along: DependenceGrid, moved: Flags, grid: Floats) -> DependenceGrid:
        chances = self._mean_chances(moved, grid).tolist()
        return ClassDependence(**dict(along), classes=dict(zip(self.family.levels, chances, strict=True)))


def size_validation(cv: Validation | None, sizes: Sequence[int]) -> SizeValidation | None:
    return cv and SizeValidation(**cv.summary, size_min=sizes[cv.lowest], size_1se=sizes[cv.one_se])


def shares(amounts: Floats) -> Floats:
    total = float(amounts.sum())
    return amounts / total if total > 0 else amounts


def _grid(x: Floats, model: Hinges | Forest, j: int) -> Floats:
    """Values of the data, spread evenly in rank and in size, with those at which one model bends or one tree steps."""
    distinct = np.unique(x)
    if len(distinct) <= 2 * _POINTS:
        return distinct
    marks = np.linspace(distinct[0], distinct[-1], _POINTS)
    places = [np.linspace(0, len(distinct) - 1, _POINTS).astype(np.int64), np.searchsorted(distinct, marks)]
    places += model.turns(j, distinct)
    return np.asarray(distinct[np.unique(np.concatenate(places))])
