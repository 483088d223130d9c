"""Whitened sums against dense matrices."""

import numpy as np
import pytest
from support import close

from batten.design.terms.smooths import Smooth
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.compact import join
from batten.solvers.glm.deviance_sums import Expansion
from batten.solvers.glm.penalty_scan import PenaltyScan
from batten.solvers.noise import whitened_rows
from batten.solvers.noise.lowest_reml import lowest_reml
from batten.solvers.noise.whitened_rows import WhitenedRows
from batten.solvers.noise.whitening import Arrangement, Correlation

N = 240
RNG = np.random.default_rng(0)
WHO, TIME = RNG.integers(0, 9, N), RNG.permutation(3 * N)[:N] / 9
X, R, W = RNG.uniform(size=N), RNG.normal(size=N), RNG.uniform(0.5, 2, N)
ORDER = np.lexsort([TIME, WHO])
GAPS = np.where(np.diff(WHO[ORDER], prepend=-1) > 0, np.inf, np.diff(TIME[ORDER], prepend=0))
ARRANGEMENT = Arrangement(ORDER, GAPS, WHO[ORDER])


def spline(x, knots):
    return join([Dense(np.ones((1, N))), Smooth.on(np.linspace(x.min(), x.max(), knots)).compact(x)])


COLUMNS = {
    "dense": Dense(RNG.normal(size=(4, N))),
    "a few pieces at a time": spline(WHO + TIME / 100, 40),
    "sparse": spline(X, 70),
}


def correlations(rho, share):
    return (WHO[:, None] == WHO) * ((1 - share) * rho ** np.abs(TIME[:, None] - TIME) + share)


@pytest.mark.parametrize("correlation", [Correlation(0.6, 0.3), Correlation(0, 0.8), Correlation(0.9, 0)])
@pytest.mark.parametrize("kind", COLUMNS)
def test_sums_are_those_of_the_inverse_covariance(kind, correlation, monkeypatch):
    monkeypatch.setattr(whitened_rows, "_CHUNK_ROWS", 35)
    columns, inverse = COLUMNS[kind], np.linalg.inv(correlations(*correlation[:2]))
    rows = WhitenedRows(columns, np.zeros(columns.shape[0]), R, W, ARRANGEMENT)
    x, r, point = columns.matrix() * np.sqrt(W), R * np.sqrt(W), rows.at(correlation)
    close(point.gram, x @ inverse @ x.T, 1e-11)
    close([*point.gradient, point.deviance], [*(x @ inverse @ r), r @ inverse @ r], 1e-11)
    close(rows.scores(correlation), (x * (inverse @ r)) @ (WHO[:, None] == np.arange(9)), 1e-11)
    close(rows.coloured(correlation), x @ correlations(correlation.rho, 0) @ x.T, 1e-11)
    close((ARRANGEMENT.whiten(r, correlation) ** 2).sum(), r @ inverse @ r, 1e-11)
    close(ARRANGEMENT.log_det(correlation), -np.linalg.slogdet(inverse)[1], 1e-11)


@pytest.mark.parametrize("kind", COLUMNS)
def test_so_are_those_with_a_nugget(kind, monkeypatch):
    monkeypatch.setattr(whitened_rows, "_CHUNK_ROWS", 35)
    columns, correlation, series = COLUMNS[kind], Correlation(0.9, nugget=0.4), Arrangement(ORDER, GAPS)
    rows, whole = (
        WhitenedRows(columns, np.zeros(columns.shape[0]), R, W, series),
        0.6 * correlations(0.9, 0) + 0.4 * np.eye(N),
    )
    x, r, inverse = columns.matrix() * np.sqrt(W), R * np.sqrt(W), np.linalg.inv(whole)
    close(rows.at(correlation).gram, x @ inverse @ x.T, 1e-11)
    close(rows.at(correlation).gradient, x @ inverse @ r, 1e-11)
    mixed = rows.blended([(2, correlation), (3, Correlation(0.5))])
    close(mixed, x @ (2 * whole + 3 * correlations(0.5, 0)) @ x.T, 1e-11)
    close(
        [(series.whiten(r, correlation) ** 2).sum(), series.log_det(correlation)],
        [r @ inverse @ r, np.linalg.slogdet(whole)[1]],
        1e-11,
    )


@pytest.mark.parametrize("nugget", [0, 0.4])
def test_a_row_that_is_left_out_is_predicted_by_all_the_others(nugget):
    inverse = np.linalg.inv((1 - nugget) * correlations(0.9, 0) + nugget * np.eye(N))
    errors = Arrangement(ORDER, GAPS).left_out(R, Correlation(0.9, nugget=nugget))
    close(errors, inverse @ R / np.diag(inverse), 1e-11)


def test_a_scan_gives_the_fit_at_each_penalty():
    x, b = RNG.normal(size=(6, N)), RNG.normal(size=6)
    fixed, moving, t = np.array([0, 0, 3, 0, 0, 1.0]), np.array([0, 0, 0, 1, 50, 900.0]), np.array([-6, 0.5, 9])
    scan = PenaltyScan(Expansion(b, (r := R - b @ x) @ r, x @ r, x @ x.T), fixed, moving, N)
    values = []
    for k, s in enumerate(fixed + np.exp(t)[:, None] * moving):
        fit = np.linalg.solve(hessian := x @ x.T + np.diag(s), x @ R)
        close(scan.coefficients(t)[k], fit, 1e-10)
        close(scan.df(t)[k], np.trace(np.linalg.solve(hessian, x @ x.T)), 1e-10)
        close(scan.root(t[k]).T @ scan.root(t[k]), np.linalg.inv(hessian), 1e-10)
        objective = ((R - fit @ x) ** 2).sum() + s @ fit**2
        values.append((N - 2) * np.log(objective) + np.linalg.slogdet(hessian)[1] - np.log(s[2:]).sum())
    close(np.diff(scan.reml(t)), np.diff(values) / 2, 1e-9)


@pytest.mark.parametrize("even", [True, False])
@pytest.mark.parametrize("rho, nugget", [(0, 0), (-0.6, 0), (0.8, 0), (0.999, 0), (0.9, 0.4)])
def test_a_spline_along_its_own_series(rho, nugget, even):
    steps = np.random.default_rng(1).permutation(N if even else 2 * N)[:N]
    order, columns = np.argsort(steps), Smooth.on(np.linspace(0, steps.max() / 7, 30)).compact(steps / 7)
    rows = WhitenedRows(columns, np.zeros(30), R, W, Arrangement(order, 7 * np.diff(steps[order] / 7, prepend=-np.inf)))
    rows.expect_search()
    assert rows._piecewise is not None and (rows._even is not None) == even
    whole = (1 - nugget) * rho ** np.abs(steps[:, None] - steps) + nugget * np.eye(N)
    x, r, point = columns.matrix() * np.sqrt(W), R * np.sqrt(W), rows.at(correlation := Correlation(rho, nugget=nugget))
    close(point.gram, x @ np.linalg.solve(whole, x.T), 1e-10)
    close([*point.gradient, point.deviance], np.vstack([x, r]) @ np.linalg.solve(whole, r), 1e-10)
    close(1 + rows.log_det(correlation), 1 + np.linalg.slogdet(whole)[1], 1e-10)


@pytest.mark.parametrize("has_scale", [True, False])
def test_the_lowest_value_alone_is_the_scans(has_scale):
    space = Smooth.on(np.linspace(0, 1, 90))
    x, y, fixed = space.stable(X), np.sin(9 * X) + R, 2.0 * (np.arange(90) % 40 == 1)
    problem = Expansion(np.ones(90), (r := y - x.sum(axis=0)) @ r, x @ r, x @ x.T), fixed, space.roughness, N, has_scale
    close(lowest_reml(*problem), PenaltyScan(*problem).lowest[1], 1e-10)
