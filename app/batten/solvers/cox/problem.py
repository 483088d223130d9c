"""Penalised fits of the partial likelihood. The loop, REML and its search are those of every other family."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from batten.arrays import Floats
from batten.errors import DataError
from batten.progress import checkpoint
from batten.solvers.additive.eliminated import EliminatedProblem
from batten.solvers.cox.rows import DesignLikelihood, log_det_slopes
from batten.solvers.glm.deviance_sums import Expansion, RowBlock, added, measure
from batten.solvers.glm.gram_form import GramForm
from batten.solvers.glm.linear_fit import LinearFit
from batten.solvers.glm.penalised import PenalisedFit, PenalisedProblem


def _slopes(form: GramForm, b: Floats, root: Floats, block: RowBlock) -> tuple[Floats, Floats]:
    """Of log det H: in the links, and in the coefficients."""
    hazards = cast(DesignLikelihood, block.likelihood).hazards(block.columns.times(b))
    return (slopes := log_det_slopes(hazards, block.columns, form, root)), block.columns.against(slopes)


class CoxProblem(PenalisedProblem):
    """Of `RiskRows`."""

    many_rows = 5_000

    def derivatives(self, trial: PenalisedFit) -> tuple[Floats, Floats]:
        return self.derivatives_by(trial, lambda: self._slopes(trial.point.b, trial.root)[1])

    def _slopes(self, b: Floats, root: Floats) -> tuple[Floats, ...]:
        return self.rows.total(partial(_slopes, self.form, b, root), added)

    def result(self, trial: PenalisedFit) -> LinearFit:
        """The intercept is 0 and has no df. Beside eliminated effects, its error is that of their mean."""
        found = super().result(trial)
        others = np.arange(len(found.df)) > 0
        root = found.root * others if self.form.whole else found.root
        return replace(
            found,
            coefficients=found.coefficients * others,
            root=root,
            df=found.df * others,
            test_df=found.test_df * others,
        )

    def firth_tilt(self) -> Floats:
        """The `tilt` under which the ordinary fit is Firth's (Heinze and Schemper 2001), which is always finite."""

        def weighed(point: Expansion) -> tuple[float, Floats]:
            root = self.form.root(point.gram, np.zeros(len(point.b)))
            return point.deviance - self.form.log_det(root), root

        point, (value, root) = self.null, weighed(self.null)
        for _ in range(200):
            checkpoint()
            tilt, pull = self._slopes(point.b, root)
            step = self.form.solve(root, gradient := point.gradient + pull / 2)
            if step @ gradient < 1e-16:
                break
            for _ in range(30):
                try:
                    reached, other = weighed(tried := measure(self.rows, point.b + step))
                except DataError:
                    reached = np.inf
                # Half of the gain that was due, since a full step may swing from one side of the optimum to the other.
                if reached <= value - step @ gradient / 2 + 1e-13 * abs(value):
                    break
                step = step / 2
            else:
                break
            point, value, root = tried, reached, other
        return tilt


class FrailtyProblem(CoxProblem, EliminatedProblem):
    """With the effects of many levels eliminated."""
