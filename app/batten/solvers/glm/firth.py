"""Firth's (1993) fit, which is finite under separation: the likelihood times Jeffreys' prior."""

import numpy as np

from batten.arrays import Floats
from batten.families.likelihood import Likelihood
from batten.progress import checkpoint
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.gram_form import inverse_root


def firth_rows(columns: Columns, likelihood: Likelihood, penalty: Floats) -> Likelihood:
    """Rows whose ordinary fit, with that diagonal penalty, is Firth's. The `columns` start with the intercept."""
    family, b = likelihood.family, np.zeros(columns.shape[0])
    b[0] = family.start(likelihood)
    eta = columns.times(b)
    for _ in range(300):
        checkpoint()
        w = likelihood.working(eta)[1]
        rows = family.with_prior(likelihood, w * columns.variances(inverse_root(columns.cross(w) + np.diag(penalty))))
        r, w = rows.working(eta)
        root = inverse_root(columns.cross(w) + np.diag(penalty))
        step = root @ (columns.against(w * r) - penalty * b) @ root
        size = float(np.linalg.norm(step @ np.linalg.inv(root)))
        if size < 1e-9:
            break
        for _ in range(30):
            if rows.deviance(after := columns.times(b + step)) + penalty @ (b + step) ** 2 <= (
                rows.deviance(eta) + penalty @ b**2
            ) * (1 + 1e-12):
                break
            step /= 2
        b, eta = b + step, after
    return rows


def shrunk(likelihood: Likelihood) -> Likelihood:
    """With the prior spread evenly over the rows, as for a line. Such rows can choose a smoothness."""
    return likelihood.family.with_prior(likelihood, np.full(len(likelihood.y), 2 / len(likelihood.y)))
