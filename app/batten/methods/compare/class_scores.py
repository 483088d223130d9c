"""How well probabilities tell classes apart, and how well they come true.

`chances` and `outcomes` are classes × rows. An outcome is 1 or 0, or a share of a row's trials.
"""

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.methods.compare.result import Calibration, ClassScores
from batten.progress import checkpoint

_BINS, _CASES_IN_A_BIN = 10, 15
_Z = float(special.ndtri(0.975))


def class_scores(levels: list[str], chances: Floats, outcomes: Floats, w: Floats) -> ClassScores:
    # Of two classes, the first says the same as the last, with fewer digits where it is nearly sure.
    apart = range(len(levels)) if len(levels) > 2 else [1]
    areas = np.resize([_auc(chances[k], outcomes[k], w) for k in apart], len(levels))
    return ClassScores(
        levels=levels,
        auc=float(areas[~np.isnan(areas)].mean()) if not np.isnan(areas).all() else None,
        class_auc=areas.tolist(),
        brier=brier(chances, outcomes, w),
        accuracy=accuracy(chances, outcomes, w),
        confusion=_confusion(chances, outcomes, w).tolist(),
        calibration=[_calibration(levels[k], chances[k], outcomes[k], w) for k in apart],
    )


def brier(chances: Floats, outcomes: Floats, w: Floats) -> float:
    squares = ((chances - outcomes) ** 2 + outcomes * (1 - outcomes)).sum(axis=0)
    return float(w @ squares / w.sum()) / (2 if len(chances) == 2 else 1)


def accuracy(chances: Floats, outcomes: Floats, w: Floats) -> float:
    return float(np.trace(_confusion(chances, outcomes, w)) / w.sum())


def _confusion(chances: Floats, outcomes: Floats, w: Floats) -> Floats:
    likeliest = chances.argmax(axis=0)
    return np.array([np.bincount(likeliest, w * one, len(chances)) for one in outcomes], np.float64)


def _auc(chance: Floats, outcome: Floats, w: Floats) -> float:
    """How often a case of the class has a higher chance than a case of another. A tie counts half."""
    checkpoint()
    place = np.unique(chance, return_inverse=True)[1]
    cases, others = np.bincount(place, w * outcome), np.bincount(place, w * (1 - outcome))
    if not (cases.any() and others.any()):
        return np.nan
    return float((cases / cases.sum()) @ (others.cumsum() - others / 2) / others.sum())


def _calibration(level: str, chance: Floats, outcome: Floats, w: Floats) -> Calibration:
    """Rows of one chance share a bin. Whole weights count cases, and others are worth Kish's effective number."""
    counts, place = not (w % 1).any(), np.unique(chance, return_inverse=True)[1]
    mass, most = np.bincount(place, w), np.clip((w.sum() if counts else len(w)) // _CASES_IN_A_BIN, 2, _BINS)
    bins = np.unique((most * (mass.cumsum() - mass / 2) // mass.sum()).clip(max=most - 1), return_inverse=True)[1][
        place
    ]
    weight = np.bincount(bins, w)
    predicted, observed = (np.bincount(bins, w * one) / weight for one in (chance, outcome))
    n = weight if counts else 1 / np.bincount(bins, (w / weight[bins]) ** 2)
    middle, half = n * observed + _Z**2 / 2, _Z * np.sqrt(n * observed * (1 - observed) + _Z**2 / 4)
    lower, upper = (np.array([middle - half, middle + half]) / (n + _Z**2)).clip(0, 1).tolist()
    return Calibration(
        level=level,
        weight=weight.tolist(),
        predicted=predicted.tolist(),
        observed=observed.tolist(),
        lower=lower,
        upper=upper,
    )
