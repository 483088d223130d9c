"""Firth's (1993) fit, which is finite under separation: the likelihood times Jeffreys' prior."""

import numpy as np

from batten.families.likelihood import Likelihood
from batten.progress import checkpoint
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.gram_form import inverse_root


def firth_rows(columns: Columns, likelihood: Likelihood) -> Likelihood:
    """Rows whose ordinary fit is Firth's. The `columns` start with the intercept."""
    family, b = likelihood.family, np.zeros(columns.shape[0])
    b[0] = family.start(likelihood)
    eta = columns.times(b)
    for _ in range(300):
        checkpoint()
        w = likelihood.scoring(eta)[1]
        rows = family.with_prior(likelihood, w * columns.variances(inverse_root(columns.cross(w))), eta)
        r, w = rows.scoring(eta)
        root = inverse_root(columns.cross(w))
        if np.linalg.norm(pull := root @ columns.against(w * r)) < 1e-9:
            break
        step, before = pull @ root, rows.deviance(eta)
        for _ in range(30):
            if rows.deviance(eta := columns.times(b + step)) <= before * (1 + 1e-12):
                break
            step /= 2
        b = b + step
    return rows
