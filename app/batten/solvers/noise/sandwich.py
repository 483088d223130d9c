"""The covariance of a linear fit whose rows are not as its weights suppose.

H is the fit's penalised cross-product, and `root`' `root` its inverse. Each function gives the sampling covariance.
"""

from collections.abc import Sequence

import numpy as np

from batten.arrays import Floats, Ints
from batten.solvers.noise.whitened_rows import WhitenedRows
from batten.solvers.noise.whitening import Correlation

_EXACT_SUBJECTS, _MATTERS = 200, 0.02
# A direction with more than this leverage in one subject is known from that subject alone.
_ALONE = 0.9


def modelled(rows: WhitenedRows, places: Ints, root: Floats, mixture: Sequence[tuple[float, Correlation]]) -> Floats:
    """H⁻¹ X W Σ W X' H⁻¹. The `rows` have the weights W² / w, for true weights w. Σ's correlation is a `mixture` of
    autoregressions, each with its variance."""
    inverse = root.T @ root
    return np.asarray(inverse @ rows.blended(mixture)[np.ix_(places, places)] @ inverse)


def jackknife(rows: WhitenedRows, dependence: Correlation, places: Ints, root: Floats, scale: float) -> Floats:
    """From one Newton step towards the fit without each subject. It holds however a subject's rows are related.

    Where one subject alone determines something, its absence shows nothing, and the variance is the fit's own `scale`.
    """
    subjects, order = rows.arrangement.subjects, rows.arrangement.order
    assert subjects is not None
    shifts, sizes = rows.scores(dependence), np.bincount(subjects)
    rows.forget()
    shifts = root @ np.eye(len(shifts))[places] @ shifts
    leverage = np.bincount(subjects, (rows.columns.take(places).variances(root) * rows.w)[order])
    exact = np.argsort(-leverage * (sizes > 1), kind="stable")[:_EXACT_SUBJECTS]
    exact = exact[(sizes[exact] > 1) & (leverage[exact] > _MATTERS)]
    plain, unseen = shifts[:, exact].T.copy(), np.zeros((len(root), len(root)))
    shifts /= 1 - np.minimum(leverage / sizes, _ALONE)
    for subject, shift in zip(exact.tolist(), plain, strict=True):
        gram = rows.of_subject(subject).at(dependence).gram[np.ix_(places, places)]
        shares, directions = np.linalg.eigh(root @ gram @ root.T)
        alone = shares > _ALONE
        shifts[:, subject] = directions @ (shift @ directions / np.where(alone, np.inf, 1 - shares))
        unseen += scale * directions[:, alone] @ directions[:, alone].T
    shifts -= shifts.mean(axis=1, keepdims=True)
    return np.asarray(root.T @ ((1 - 1 / len(sizes)) * (shifts @ shifts.T) + unseen) @ root)


def bias_allowance(root: Floats, penalty: Floats) -> Floats:
    """H⁻¹ S H⁻¹, which a Bayesian band has beyond the sampling covariance."""
    half = root.T @ root * np.sqrt(penalty)
    return np.asarray(half @ half.T)
