"""Penalised fits of the partial likelihood. The loop, REML and its search are those of every other family."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, cg

from batten.arrays import Floats
from batten.errors import DataError
from batten.progress import checkpoint
from batten.solvers.additive.eliminated import EliminatedProblem
from batten.solvers.cox.rows import DesignLikelihood, log_det_slopes
from batten.solvers.glm.deviance_sums import Expansion, RowBlock, added, measure
from batten.solvers.glm.gram_form import WHOLE, GramForm
from batten.solvers.glm.linear_fit import LinearFit
from batten.solvers.glm.penalised import PenalisedFit, PenalisedProblem


def _slopes(form: GramForm, b: Floats, root: Floats, block: RowBlock) -> tuple[Floats, Floats]:
    """Of log det H: in the links, and in the coefficients."""
    hazards = cast(DesignLikelihood, block.likelihood).hazards(block.columns.times(b))
    return (slopes := log_det_slopes(hazards, block.columns, form, root)), block.columns.against(slopes)


class CoxProblem(PenalisedProblem):
    """Of `RiskRows`."""

    many_rows, many_columns = 5_000, 30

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

    def expected(self, trial: PenalisedFit) -> PenalisedFit:
        """With the exact covariance of the ordinary coefficients. The effects' own block diagonal would make it too
        small, so here it only preconditions conjugate gradients."""
        form, p, s = self.form, self.form.p, trial.penalties.sum(axis=0)
        (corner, edge, _), (_, pulls, own) = form.parts(trial.point.gram), form.parts(trial.root)
        pulls, level = pulls.copy(), corner[0, 0] - edge[:, 0] @ pulls[:, 0]
        block = self.rows.total(lambda block: block, lambda blocks: blocks[0])
        x, hazards = block.columns, cast(DesignLikelihood, block.likelihood).hazards(block.columns.times(trial.point.b))

        def exact(u: Floats) -> Floats:
            return np.asarray(x.against(hazards.curvature(x.times(np.append(np.zeros(p), u))))[p:] + s[p:] * u)

        def rough(u: Floats) -> Floats:
            each = np.einsum("jlk,jl->jk", own, np.einsum("jkl,jl->jk", own, u.reshape(-1, form.q)))
            return np.asarray(each.ravel() + pulls[:, 0] * (pulls[:, 0] @ u) / level)

        matrix, inverse = (LinearOperator((len(edge), len(edge)), one, dtype=float) for one in (exact, rough))
        for j in range(1, p):
            checkpoint()
            pulls[:, j] = cg(matrix, edge[:, j], rtol=1e-8, maxiter=200, M=inverse)[0]
        left = linalg.block_diag(level, corner[1:, 1:] - edge[:, 1:].T @ pulls[:, 1:])
        return replace(trial, root=form.packed(WHOLE.root(left, s[:p]), pulls, own))
