"""The smoothing spline straight from its definition, with dense matrices: an oracle that shares nothing with Batten."""

import mpmath
import numpy as np
from scipy import special


def penalty_parts(t, zeros=np.zeros):
    """Q and R of K = Q R⁻¹ Q', for which f'Kf = ∫ f''² over the natural spline through f (Green and Silverman)."""
    m = len(t)
    q, r = zeros((m, m - 2)), zeros((m - 2, m - 2))
    for j in range(m - 2):
        before, after = t[j + 1] - t[j], t[j + 2] - t[j + 1]
        q[j, j], q[j + 1, j], q[j + 2, j] = 1 / before, -1 / before - 1 / after, 1 / after
        r[j, j] = (before + after) / 3
        if j < m - 3:
            r[j, j + 1] = r[j + 1, j] = after / 6
    return q, r


def exact(x, y, w, lam, at):
    """In 400-bit arithmetic: df, and at `at` the fit, both variances, and f'' with its frequentist variance."""
    with mpmath.workprec(400):
        knots = sorted({*x, *at})
        span = mpmath.mpf(max(x)) - min(x)
        q, r = penalty_parts([(mpmath.mpf(knot) - min(x)) / span for knot in knots], lambda shape: mpmath.zeros(*shape))
        weight, load = mpmath.zeros(len(knots)), mpmath.zeros(len(knots), 1)
        for xi, yi, wi in zip(x, y, w, strict=True):
            i = knots.index(xi)
            weight[i, i] += wi
            load[i] += mpmath.mpf(wi) * yi
        bend = r**-1 * q.T
        v = (weight + lam * q * bend) ** -1
        f, sandwich = v * load, v * weight * v
        second, second_variance = bend * f / span**2, bend * sandwich * bend.T / span**4
        places = [knots.index(point) for point in at]
        inner = [(i - 1, 0 < i < len(knots) - 1) for i in places]
        return {
            "df": float(sum(v[i, i] * weight[i, i] for i in range(len(knots)))),
            "mean": [float(f[i]) for i in places],
            "bayesian": np.array([float(v[i, i]) for i in places]),
            "frequentist": np.array([float(sandwich[i, i]) for i in places]),
            "second": [float(second[i]) if inside else 0.0 for i, inside in inner],
            "second_variance": np.array([abs(float(second_variance[i, i])) if inside else 0.0 for i, inside in inner]),
        }


def criteria(x, y, w, lam, family="gaussian", offset=0.0):
    """df, deviance, the fit at each row and each criterion, by Newton's method on the dense system."""
    knots, place = np.unique(x, return_inverse=True)
    q, r = penalty_parts((knots - knots[0]) / np.ptp(knots))
    k, pick, n = q @ np.linalg.solve(r, q.T), np.eye(len(knots))[place], len(x)
    f = np.zeros(len(knots))
    for _ in range(2 if family == "gaussian" else 30):
        eta = f[place] + offset
        mean = {"gaussian": lambda e: e, "binomial": special.expit, "poisson": np.exp}[family](eta)
        working = w * {"gaussian": 1.0, "binomial": mean * (1 - mean), "poisson": mean}[family]
        hessian = np.diag(working @ pick) + lam * k
        step = np.linalg.solve(hessian, (w * (y - mean)) @ pick - lam * k @ f)
        f += step if family == "gaussian" else step / max(1, np.abs(step).max() / 2)
    unit = {
        "gaussian": lambda: (y - mean) ** 2,
        "binomial": lambda: 2 * (special.rel_entr(y, mean) + special.rel_entr(1 - y, 1 - mean)),
        "poisson": lambda: 2 * special.kl_div(y, mean),
    }[family]()
    deviance, leverage = w @ unit, working * np.diag(np.linalg.inv(hessian))[place]
    penalised = deviance + lam * f @ k @ f
    determinant = np.linalg.slogdet(hessian)[1] - (len(knots) - 2) * np.log(lam)
    return {
        "df": leverage.sum(),
        "deviance": deviance,
        "link": eta,
        "gcv": deviance / n / (1 - leverage.sum() / n) ** 2,
        "loocv": np.mean(w * ((y - mean) / (1 - leverage)) ** 2),
        "reml": determinant + ((n - 2) * np.log(penalised) if family == "gaussian" else penalised),
    }
