"""Gaussian curves by REML, worked out without Batten where R's converged fit takes too long or stops short.

Each gives the curve at `AT`, and any further errors of Batten's fit as shares of what is allowed.
"""

import numpy as np
from accuracy import FineSpline
from scipy import interpolate, linalg, optimize, sparse

AT = np.linspace(0.01, 0.99, 99)


def _smooth(x, k):
    """A centred natural spline with knots at quantiles, whose penalty is 0 on its first column and 1 on the rest."""
    knots = np.quantile(np.unique(x), np.linspace(0, 1, k))
    spline, widths = interpolate.CubicSpline(knots, np.eye(k), bc_type="natural"), np.diff(knots)[:, None]
    points = (knots[:-1, None] + widths * (0.5 + np.array([-0.5, 0.5]) / np.sqrt(3))).ravel()
    bends = spline(points, 2) * np.sqrt(np.repeat(widths, 2) / 2)[:, None]
    values, vectors = linalg.eigh(bends.T @ bends)
    rough = vectors[:, 2:] / np.sqrt(values[2:])
    own, at = (np.column_stack([one, spline(one) @ rough]) for one in (x, AT))
    return own - own.mean(axis=0), at - own.mean(axis=0)


def _design(columns, k):
    """With an intercept; and for each smooth, the columns that it penalises."""
    own, at = zip(*(_smooth(x, k) for x in columns), strict=True)
    penalised = np.kron(np.eye(len(columns)), np.arange(k - 1) > 0)
    with_ones = (np.column_stack([np.ones(len(one[0])), *one]) for one in (own, at))
    return *with_ones, np.column_stack([np.zeros(len(columns)), penalised])


def _reml(cross, n, penalised, logs):
    """-2 REML with the scale profiled out, its gradient in log λ, and the coefficients. `cross` has y last."""
    gram, lam = cross[:-1, :-1], np.exp(logs)
    factor = linalg.cho_factor(gram + np.diag(lam @ penalised))
    b, free = linalg.cho_solve(factor, cross[:-1, -1]), n - len(gram) + penalised.sum()
    left, ranks = cross[-1, -1] - b @ cross[:-1, -1], penalised.sum(axis=1)
    value = free * np.log(left) + 2 * np.log(np.diag(factor[0])).sum() - ranks @ logs
    variances = np.diag(linalg.cho_solve(factor, np.eye(len(gram))))
    return value, lam * (penalised @ (free * b * b / left + variances)) - ranks, b


def _least(cross, n, penalised):
    """The criterion's value settles long before λ does, so the last steps are Newton's on its gradient alone."""

    def at(logs):
        return _reml(cross, n, penalised, logs)

    logs = optimize.minimize(lambda t: at(t)[:2], np.full(len(penalised), -3.0), jac=True, method="BFGS").x
    for _ in range(15):
        gradient = at(logs)[1]
        bend = np.array([at(logs + 1e-4 * step)[1] - gradient for step in np.eye(len(logs))]) / 1e-4
        logs = np.minimum(logs - np.linalg.lstsq(bend, gradient, rcond=1e-9)[0].clip(-2, 2), 20)
    return at(logs)


def exact_smooths(table, _):
    basis, at, penalised = _design(table.T[:-1], 10)
    rows = np.column_stack([basis, table[:, -1]])
    return {"link": at @ _least(rows.T @ rows, len(rows), penalised)[2]}, []


def exact_subjects(table, _, each=20):
    """Subjects of one size are whitened by taking a share of their means away."""
    basis, at, penalised = _design(table.T[:1], 20)
    rows = np.column_stack([basis, table[:, -1]])
    sums = rows.reshape(-1, each, rows.shape[1]).sum(axis=1)
    whole, between = rows.T @ rows, sums.T @ sums

    def fit(log_ratio):
        ratio = np.exp(log_ratio)
        value, _, b = _least(whole - between * ratio / (1 + each * ratio), len(rows), penalised)
        return value + len(sums) * np.log1p(each * ratio), b

    best = optimize.brentq(lambda t: fit(t + 1e-3)[0] - fit(t - 1e-3)[0], -2, 2)
    return {"link": at @ fit(best)[1]}, []


def exact_series(table, fit):
    """At Batten's ρ and df. Those may be a standard error, and 1%, from REML's."""
    fine, rho, n = FineSpline(table, False), fit["noise"]["correlation"]["rho"], len(table)
    whiten = sparse.diags_array([np.append(np.sqrt(1 - rho**2), np.ones(n - 1)), np.full(n - 1, -rho)], offsets=[0, -1])
    basis, y = whiten @ fine.basis, whiten @ fine.y
    gram = (basis.T @ basis).toarray()
    bends, vectors = linalg.eigh(fine.penalty, gram)
    bends[:2], along = 0, vectors.T @ (basis.T @ y)

    def kept(t):
        return 1 / (1 + np.exp(t) * bends)

    def reml(t):
        return (n - 2) * np.log(y @ y - along**2 @ kept(t)) - np.log(kept(t)).sum() - (len(bends) - 2) * t

    own = optimize.brentq(lambda t: kept(t).sum() - fit["df"], -30, 10)
    best = optimize.minimize_scalar(reml, bounds=(own - 3, own + 3), method="bounded").x
    b = vectors @ (along * kept(own))
    left = fine.y - fine.basis @ b
    errors = abs(left[1:] @ left[:-1] / (left @ left) - rho) / np.sqrt((1 - rho**2) / n)
    return {"link": interpolate.BSpline(fine.knots, b, 3)(AT)}, [errors, abs(kept(best).sum() / fit["df"] - 1) / 0.01]
