"""A cheap fit, whose residuals keep what the rows of a subject or a series have in common."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from batten.arrays import Floats, Ints
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.families import FOR_COUNTS, FOR_TWO_VALUES
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood
from batten.families.partial_likelihood import PartialLikelihood
from batten.inference.noise.subjects import Subjects
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.deviance_sums import RowsInMemory
from batten.solvers.glm.null_model import null_level
from batten.solvers.glm.penalised import fit_unpenalised

_STEPS, _CELLS, _ROWS, _RUN = 20, 200_000, (500, 3000), 4
_CURVED_COLUMNS, _DEGREE = 30, 4


def pilot_residuals(frame: ModelFrame, predictors: Sequence[str], candidates: Sequence[Subjects]) -> Floats:
    """Pearson's, on all the rows, of a short forward search on some of them. Few predictors come with their powers."""
    own, table, n = _with_one_link(frame.likelihood), frame.table, frame.table.rows
    eta = np.full(n, null_level(own))
    r, w = own.scoring(eta)
    size = min(n, int(np.clip(_CELLS // len(predictors), *_ROWS)))
    # In short runs, which are read from memory much faster than single rows.
    starts = np.sort(np.random.default_rng(0).choice(n // _RUN, size // _RUN, replace=False)) * _RUN
    rows = np.arange(n) if size == n else (starts[:, None] + np.arange(_RUN)).ravel()
    coded = {name: _level_means(table, name, r, w) for name in predictors if name in table.labels}
    numbers = [name for name in predictors if name not in coded]
    z = np.vstack([table.block[table.slots_of(numbers)[:, None], rows], *(one[rows] for one in coded.values())])
    centre, low, high = z.mean(axis=1), z.min(axis=1), z.max(axis=1)
    unit = np.where(high > low, high - low, np.inf)
    z = (z - centre[:, None]) / unit[:, None]
    pool = np.cumprod([z] * _DEGREE, axis=0).reshape(-1, len(rows)) if len(z) <= _CURVED_COLUMNS else z
    shares = w[rows] / w.max()
    if chosen := _forward(pool, r[rows], shares, [_Levels(one.codes[rows], shares) for one in candidates], len(z)):
        design = np.vstack([np.ones(len(rows)), pool[chosen]])
        b = fit_unpenalised(RowsInMemory(Dense(design), own.take(rows)), len(design)).coefficients
        eta[:], names = b[0], [*numbers, *coded]
        for slope, (power, j) in zip(b[1:], (divmod(place, len(z)) for place in chosen), strict=True):
            x = coded[names[j]] if names[j] in coded else table.numbers(names[j])
            scaled = (x.clip(low[j], high[j]) - centre[j]) / unit[j]
            eta += slope * reduce(np.multiply, [scaled] * (power + 1))
    scale = float(np.abs(r * np.sqrt(w)).max())
    r, w = own.scoring(eta)
    if frame.family.censored:
        # Martingale residuals, since Pearson's has no bound for an early event.
        r, w, scale = r * w / own.w, np.ones(n), 1.0
    residuals = np.nan_to_num(r * np.sqrt(w) / scale, posinf=0, neginf=0)
    # What an exact fit leaves is rounding, which has patterns of its own.
    return np.asarray(residuals - residuals.mean()) if np.ptp(residuals) > 1e-9 else np.zeros(n)


def _with_one_link(own: Likelihood) -> Likelihood:
    """Of classes: whether a row is above the most even cut, or with no order whether it is of the commonest. Of
    times: the events as counts, given the exposure to a hazard that all share."""
    if isinstance(own, PartialLikelihood):
        expected = own.hazards(np.zeros(len(own.y))).expected / own.w
        return FOR_COUNTS.likelihood(own.y, own.w, np.log(expected.clip(min=1e-10)))
    if not isinstance(family := own.family, Classes):
        return own
    shares = family.weights(own) / own.total_weight
    event = own.y > np.abs(shares.cumsum()[:-1] - 0.5).argmin() if family.ordered else own.y == shares.argmax()
    return FOR_TWO_VALUES.likelihood(event.astype(np.float64), own.w)


def _level_means(table: Table, name: str, r: Floats, w: Floats) -> Floats:
    """A category as one column."""
    codes = table.labels[name].codes
    return np.asarray(np.bincount(codes, w * r)[codes] / np.bincount(codes, w)[codes])


class _Levels:
    """Guards the differences between the levels of a grouping, which enough columns that describe its subjects would
    fit exactly. Columns may take a third of those df, and each must stand out from what is left between the levels."""

    def __init__(self, codes: Ints, w: Floats) -> None:
        self._codes, self._root = np.unique(codes, return_inverse=True)[1], np.sqrt(w)
        self._totals = np.bincount(self._codes, w)
        self._spent = 0.0

    def _between(self, v: Floats) -> float:
        return float(np.bincount(self._codes, self._root * v) ** 2 @ (1 / self._totals))

    def allows(self, q: Floats, gain: float, left: Floats, cost: float) -> bool:
        """`q` is a column of length 1, which takes that `gain` from the squared residuals and has some `left`."""
        share, count = self._between(q), len(self._totals)
        spread = self._between(left) / max(count - 1 - self._spent - share, 1)
        return self._spent + share <= 1 + count / 3 and gain > cost * share * spread

    def spend(self, q: Floats) -> None:
        self._spent += self._between(q)


def _forward(pool: Floats, y: Floats, w: Floats, groupings: Sequence[_Levels], predictors: int) -> list[int]:
    """The columns that lower BIC, best first. The best of p useless ones gains about 2 log p."""
    n, root, luck = len(y), np.sqrt(w), 2 * np.log(predictors + 1)
    basis, x = (root / np.linalg.norm(root))[None], pool * root
    r = root * y / (np.abs(y).max() or 1)
    r -= basis[0] * (basis[0] @ r)
    lengths, pulls, chosen = np.einsum("ij,ij->i", x, x), x @ r, list[int]()
    floor, cost, exact = 1e-9 * lengths, max(np.log(n), luck), 1e-20 * (r @ r)
    lengths -= (x @ basis[0]) ** 2
    for _ in range(2 * _STEPS):
        gains = np.divide(pulls**2, lengths, out=np.zeros(len(x)), where=lengths > floor)
        best = int(np.argmax(gains))
        if len(chosen) >= min(_STEPS, n // 5) or not (gains[best] * n > cost * (r @ r) and r @ r > exact):
            break
        q, floor[best] = x[best] - (basis @ x[best]) @ basis, np.inf
        q /= np.linalg.norm(q)
        left = r - q * (step := q @ r)
        if all(one.allows(q, step**2, left, luck) for one in groupings):
            for one in groupings:
                one.spend(q)
            along, basis, r = x @ q, np.vstack([basis, q]), left
            lengths, pulls = lengths - along**2, pulls - along * step
            chosen.append(best)
    return chosen
