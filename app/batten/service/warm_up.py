"""Compiles the kernels, or loads them from their cache, by running small fits."""

import numpy as np

from batten.core.branch_and_bound import Tree
from batten.core.columns import Compact, Dense, join
from batten.core.growing import Grower, Shape
from batten.core.likelihood import Likelihood
from batten.core.many_splines import ManySplines
from batten.core.mars import Mars
from batten.core.path_problem import PathProblem
from batten.core.projection import Candidates
from batten.core.recipe import Recipe
from batten.core.smoothness import fit_by_criterion
from batten.core.spline_curve import SplineCurve
from batten.core.spline_fit import SplineProblem
from batten.core.tall_path import TallPath


@np.errstate(all="ignore")
def warm_up() -> None:
    x = np.linspace(0, 1, 12)
    likelihood = Likelihood("gaussian", np.sin(5 * x), np.ones_like(x))
    spline, _ = fit_by_criterion(SplineProblem(x, likelihood), "reml")
    SplineCurve(spline.smoother, spline.lam).neighbours(x, 0)
    for recipe in Recipe(), Recipe(groups=np.zeros(2, np.int64), alpha=0.5, solver="fista"), Recipe(solver="lars"):
        PathProblem(np.array([x, x * x]), likelihood, recipe).solver().solve(0.01)
    PathProblem(np.array([x, x * x]), likelihood, Recipe(0.0, q=0.5)).solver().solve(0.001)
    Tree(Candidates(np.array([x, x * x]), likelihood.y, np.arange(3), 0.0), 2).advance()
    compact = join([Compact.spline(x[[0, -1]], x, np.ones((1, 1, 4))), Dense(x[None])])
    compact.variances(compact.cross(x))
    binary = Likelihood("binomial", np.where(np.sin(9 * x) > 0, 1.0, 0.0), likelihood.w)
    TallPath(np.array([x]), binary, 1.0, True).path(np.geomspace(0.01, 0.001, 4))
    ManySplines(x, likelihood.y, likelihood.w, np.array([0, len(x)]), "gcv")
    Mars(x[None], np.arange(1), 1, 2, 2.0).search(likelihood.y, likelihood.w)
    Grower.on(x[None], Shape(1, 1)).grow(np.arange(len(x)), x, likelihood.w, x[None])[0].link(x[None])
