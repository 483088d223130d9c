"""Weighted elastic net when the active columns outnumber the rows, by Newton's method on the residuals.

With A the weighted, centred columns and t the response likewise, the optimal residual r minimises the smooth function
½ ‖r‖² - t'r + ‖S(Ar, l1)‖² / (2 l2), where S is soft thresholding; then b = S(Ar, l1) / l2.
"""

import numpy as np
from scipy import linalg

from batten.arrays import Floats
from batten.progress import checkpoint


def _centred(z: Floats, w: Floats) -> tuple[Floats, Floats]:
    mean = z @ w / w.sum()
    return (z - mean[:, None]) * np.sqrt(w), mean


def dual_newton(z: Floats, w: Floats, y: Floats, l1: float, l2: float, start: Floats) -> tuple[float, Floats]:
    """The intercept and b that minimise ½ Σ w (y - intercept - b'z)² + l1 ‖b‖₁ + ½ l2 ‖b‖², for l2 > 0."""
    a, mean = _centred(z, w)
    level = float(w @ y / w.sum())
    b = by_residuals(a, (y - level) * np.sqrt(w), l1, l2, start)
    return level - float(mean @ b), b


def by_residuals(a: Floats, target: Floats, l1: float, l2: float, start: Floats) -> Floats:
    """The b for A and t."""

    def measure(r: Floats) -> tuple[float, Floats]:
        pull = a @ r
        b = np.sign(pull) * np.maximum(np.abs(pull) - l1, 0) / l2
        return float(r @ (r / 2 - target) + l2 * (b @ b) / 2), b

    r = target - start @ a
    value, b = measure(r)
    for _ in range(100):
        checkpoint()
        active = a[b != 0]
        factor = linalg.cho_factor(active.T @ active / l2 + np.eye(len(r)))
        slope = r - target + b @ a
        step, share = -linalg.cho_solve(factor, slope), 1.0
        while (trial := measure(r + share * step))[0] > value + 1e-4 * share * (slope @ step) + 1e-14 * abs(value):
            share /= 2
        settled = share == 1 and np.array_equal(np.sign(b), np.sign(trial[1]))
        r, (value, b) = r + share * step, trial
        if settled:
            # Dividing by l2 magnified r's rounding. One step on b itself, through the same factor, removes that.
            off = active @ (target - b @ a) - l2 * b[b != 0] - l1 * np.sign(b[b != 0])
            b[b != 0] += (off - active @ linalg.cho_solve(factor, off @ active) / l2) / l2
            break
    return b


def dual_trace(z: Floats, w: Floats, l2: float) -> float:
    """The trace of ridge's hat matrix on these columns, from the smaller of their two cross-products."""
    a, _ = _centred(z, w)
    return shrunk_trace(a.T @ a if len(a) > len(w) else a @ a.T, l2)


def shrunk_trace(gram: Floats, l2: float) -> float:
    """tr G (G + l2)⁻¹"""
    if not len(gram):
        return 0.0
    strengths = linalg.eigvalsh(gram)
    strengths = strengths[strengths > 1e-15 * len(strengths) * strengths[-1]]
    return float((strengths / (strengths + l2)).sum())
