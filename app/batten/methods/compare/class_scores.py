"""How well probabilities tell classes apart, and how well they come true.

`chances` and `outcomes` are classes × rows. An outcome is 1 or 0, or a share of a row's trials.
"""

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.methods.compare.result import CalibrationBins, ClassScores
from batten.progress import checkpoint

_BINS, _CASES_IN_A_BIN = 10, 15
_Z = float(special.ndtri(0.975))


def class_scores(levels: list[str], chances: Floats, outcomes: Floats, w: Floats, counts: list[int]) -> ClassScores:
    """The rows come fold by fold, and `counts` has the number in each."""
    # Of two classes, the first says the same as the last, with fewer digits where it is nearly sure.
    apart = range(len(levels)) if len(levels) > 2 else [1]
    areas = np.resize([_auc(chances[k], outcomes[k], w, counts) for k in apart], len(levels))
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


def _auc(chance: Floats, outcome: Floats, w: Floats, counts: list[int]) -> float:
    """How often a case of the class has a higher chance than a case of another in the same fold.

    Across folds the comparison is unfair, since holding a case out lowers its own class's chance: a constant would
    score under a half. It is made only if few folds have both, as when each is one row."""
    rows = np.array([chance, w * outcome / w.sum(), w * (1 - outcome) / w.sum()])
    won, cases, others = np.array([_pairs(*fold) for fold in np.split(rows, np.cumsum(counts)[:-1], axis=1)]).T
    both = (cases > 0) & (others > 0)
    if cases[both].sum() < cases.sum() / 2 and others[both].sum() < others.sum() / 2:
        won, cases, others = np.array([_pairs(*rows)]).T
    return min(float(won.sum() / pairs), 1.0) if (pairs := cases @ others) else np.nan


def _pairs(chance: Floats, cases: Floats, others: Floats) -> tuple[float, float, float]:
    """The weight of the pairs that a case wins, with a tie counting half; and that of the cases and of the others."""
    checkpoint()
    place = np.unique(chance, return_inverse=True)[1]
    below = np.bincount(place, others)
    return float(cases @ (below.cumsum() - below / 2)[place]), float(cases.sum()), float(others.sum())


def _calibration(level: str, chance: Floats, outcome: Floats, w: Floats) -> CalibrationBins:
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
    return CalibrationBins(
        level=level,
        weight=weight.tolist(),
        predicted=predicted.tolist(),
        observed=observed.tolist(),
        lower=lower,
        upper=upper,
    )
