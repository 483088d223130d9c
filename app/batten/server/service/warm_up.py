"""Compiles the kernels, or loads them from their cache, by running small fits."""

from typing import cast

import numpy as np

from batten.families import FOR_NUMBERS, FOR_TIMES, FOR_TWO_VALUES
from batten.families.partial_likelihood import PartialLikelihood
from batten.families.risk_sets import FollowUp
from batten.solvers.additive.arrow import Arrow, LevelColumns
from batten.solvers.cox.concordance import concordant_pairs
from batten.solvers.cox.spline_sets import SplineSets
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.compact import Compact, join
from batten.solvers.mars.search import Mars
from batten.solvers.noise.whitened_rows import WhitenedRows
from batten.solvers.noise.whitening import Arrangement, Correlation
from batten.solvers.path.elastic_net.tall import TallPath
from batten.solvers.path.problem import PathProblem
from batten.solvers.path.settings import PathSettings
from batten.solvers.spline.curve import SplineCurve
from batten.solvers.spline.filters import LANES
from batten.solvers.spline.grouped import GroupedSplines
from batten.solvers.spline.problem import SplineProblem
from batten.solvers.spline.smoother import Knots
from batten.solvers.spline.smoothness import fit_by_criterion
from batten.solvers.subset.branch_and_bound import BranchAndBound
from batten.solvers.subset.projection import Candidates
from batten.solvers.trees.growing import Grower, TreeLimits


@np.errstate(all="ignore")
def first_curve() -> None:
    x = np.linspace(0, 1, 12)
    likelihood = FOR_NUMBERS.likelihood(np.sin(5 * x), np.ones_like(x))
    spline, _ = fit_by_criterion(SplineProblem(x, likelihood), "reml")
    SplineCurve(spline.smoother, spline.lam).neighbours(x, 0)


def curve_from_the_end() -> None:
    """The kernels that `first_curve` comes to last, for a second process to start on."""
    x = np.linspace(0, 1, 12)
    SplineCurve(Knots.of(x).pool(np.ones_like(x), x), 1.0).neighbours(x, 0)


@np.errstate(all="ignore")
def warm_up() -> None:
    first_curve()
    x = np.linspace(0, 1, 12)
    likelihood = FOR_NUMBERS.likelihood(np.sin(5 * x), np.ones_like(x))
    Knots.of(x).pool(likelihood.w, x).left_out(np.ones(LANES))
    for recipe in (
        PathSettings(),
        PathSettings(groups=np.zeros(2, np.int64), alpha=0.5, solver="fista"),
        PathSettings(solver="lars"),
    ):
        PathProblem(np.array([x, x * x]), likelihood, recipe).solver().solve(0.01)
    PathProblem(np.array([x, x * x]), likelihood, PathSettings(0.0, q=0.5)).solver().solve(0.001)
    BranchAndBound(Candidates(np.array([x, x * x]), likelihood.y, np.arange(3), 0.0), 2).advance()
    compact = join([Compact.spline(x[[0, -1]], x, np.ones((1, 1, 4))), Dense(x[None])])
    compact.variances(compact.cross(x))
    series = Arrangement(np.arange(len(x)), np.append(np.inf, x[1:]))
    WhitenedRows(compact, np.zeros(2), x, likelihood.w, series).coloured(Correlation(0.5))
    series.whiten(x, Correlation(0.5, nugget=0.5))
    alone = Compact.spline(x[[0, -1]], x, np.ones((1, 1, 4)))
    WhitenedRows(alone, np.zeros(1), x, likelihood.w, series).at(Correlation(0.5))
    binary = FOR_TWO_VALUES.likelihood(np.where(np.sin(9 * x) > 0, 1.0, 0.0), likelihood.w)
    TallPath(np.array([x]), binary, 1.0, True).path(np.geomspace(0.01, 0.001, 4))
    timed = PartialLikelihood(FOR_TIMES, binary.y, binary.w, follow=FollowUp(x, None, np.zeros(len(x), np.int64)))
    timed.sets.running(timed.hazards(x).score[timed.sets.rows])
    concordant_pairs(timed, x)
    (sets := SplineSets(timed.hazards(x), cast(Compact, compact))).products(sets.cross())
    LevelColumns(Arrow(2, 1, 1), compact, np.zeros(len(x), np.int64), x[None]).cross(x)
    bounds = np.array([0, len(x)])
    GroupedSplines(x, likelihood.y, likelihood.w, bounds, "gcv").evaluate(bounds[:1], np.ones(1), x, bounds)
    Mars(x[None], np.arange(1), 1, 2, 2.0).search(likelihood.y, likelihood.w)
    Grower.on(x[None], TreeLimits(1, 1)).grow(np.arange(len(x)), x, likelihood.w, x[None])[0].link(x[None])
