"""Cox's information from compact splines, against the same from the whole matrix."""

import numpy as np
import pytest

from batten.families import FOR_TIMES
from batten.families.partial_likelihood import PartialLikelihood
from batten.families.risk_sets import FollowUp
from batten.solvers.cox import rows, spline_sets
from batten.solvers.cox.problem import CoxProblem
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.compact import Compact, join


@pytest.mark.parametrize(("times", "strata"), [(10**9, 1), (5, 1), (40, 9)])
def test_compact_splines_give_the_fit_and_the_slopes_of_the_whole_matrix(monkeypatch, times, strata):
    monkeypatch.setattr(rows, "_MANY_CELLS", 0)
    monkeypatch.setattr(spline_sets, "_EVENTS_AT_ONCE", 25)
    rng, n = np.random.default_rng(0), 400
    follow = FollowUp(1.0 + rng.integers(times, size=n), None, rng.integers(strata, size=n))
    events = 1.0 * (rng.uniform(size=n) < 0.6) * (follow.stop > times / 10)
    own = PartialLikelihood(FOR_TIMES, events, rng.uniform(0.5, 2, n), rng.normal(size=n), follow=follow)
    splines = [Compact.spline(np.linspace(0, 1, 4), rng.uniform(size=n), rng.normal(size=(k, 3, 4))) for k in (5, 3)]
    x = join([Dense(np.ones((1, n))), *splines, Dense(rng.normal(size=(2, n)))])
    diagonals = np.eye(4)[[0, 0, 1, 1, 1, 1, 2, 2, 2, 0, 3]].T[1:]
    found = []
    for columns, kind in (x, rows.SplineRiskRows), (Dense(x.matrix()), rows.RiskRows):
        held = rows.RiskRows.of(columns, own, np.empty(0, np.int64))
        assert type(held) is kind
        problem = CoxProblem(held, diagonals)
        fit = problem.fit(np.zeros(3))
        found.append([fit.reml, *problem.result(fit).coefficients, *fit.df, *problem.derivatives(fit)[0]])
    np.testing.assert_allclose(*found, rtol=1e-9, atol=1e-11)
