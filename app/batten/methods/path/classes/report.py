"""The report of a path for classes."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from batten.arrays import Floats
from batten.methods.method import Report
from batten.methods.path.classes.figures import class_path_figures
from batten.methods.path.classes.result import ChosenForClasses, ClassPathFit, LinkOfClass, PathOfClass
from batten.methods.path.fit import FittedPath
from batten.methods.path.report import chosen_point, path_scores
from batten.results.common import Figure
from batten.solvers.path.classes.solver import ClassSolver
from batten.solvers.path.solver import Solution


class ClassPathReport(Report):
    schema = ClassPathFit
    fit: FittedPath

    @property
    def _solver(self) -> ClassSolver:
        return cast(ClassSolver, self.fit.path.solver)

    def _models(self, solutions: Sequence[Solution]) -> tuple[Floats, Floats]:
        """Intercepts (links × solutions) and slopes (sets × columns × solutions)."""
        levels, slopes = (np.stack(part, axis=-1) for part in zip(*map(self._solver.model, solutions), strict=True))
        return levels - self._solver.scaling.centre @ slopes, slopes

    def _cuts(self, intercepts: Floats) -> dict[str, Any]:
        return dict(zip(self._solver.family.levels[:-1], (-intercepts).tolist(), strict=True))

    def _moving(self, slopes: Floats) -> dict[str, Any]:
        return {self.fit.path.design.names[j]: slopes[j].tolist() for j in np.flatnonzero(slopes.any(axis=1))}

    def _fields(self) -> dict[str, Any]:
        family, (intercepts, slopes) = self._solver.family, self._models(self.fit.solutions)
        fields = path_scores(self.fit) | {"chosen": self._chosen()}
        if family.ordered:
            return fields | {"coefficients": self._moving(slopes[0]), "cuts": self._cuts(intercepts)}
        paths = (
            PathOfClass(intercepts=a.tolist(), coefficients=self._moving(b))
            for a, b in zip(intercepts, slopes, strict=True)
        )
        return fields | {"classes": dict(zip(family.levels, paths, strict=True))}

    def _chosen(self) -> ChosenForClasses:
        family, point = self._solver.family, chosen_point(self.fit)
        intercepts, slopes = (part[..., 0] for part in self._models([self.fit.chosen]))
        named = [dict(zip(self.fit.path.design.names, b, strict=True)) for b in slopes.tolist()]
        if family.ordered:
            return ChosenForClasses(**point, coefficients=named[0], cuts=self._cuts(intercepts))
        links = (LinkOfClass(intercept=a, coefficients=b) for a, b in zip(intercepts.tolist(), named, strict=True))
        return ChosenForClasses(**point, classes=dict(zip(family.levels, links, strict=True)))

    def figures(self) -> dict[str, Figure]:
        return class_path_figures(self.result)
