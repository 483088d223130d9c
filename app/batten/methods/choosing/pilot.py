"""A cheap fit, whose residuals keep what the rows of a subject or a series have in common."""

from collections.abc import Sequence

import numpy as np

from batten.arrays import Floats, Ints
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.inference.noise.subjects import Subjects
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.deviance_sums import RowsInMemory
from batten.solvers.glm.null_model import null_level
from batten.solvers.glm.penalised import fit_unpenalised

_STEPS, _CELLS, _ROWS = 20, 400_000, (500, 3000)
_CURVED_COLUMNS, _DEGREE = 30, 4


def pilot_residuals(frame: ModelFrame, predictors: Sequence[str], candidates: Sequence[Subjects]) -> Floats:
    """Pearson's, on all the rows, of a short forward search on some of them. Few predictors come with their powers."""
    own, table, n = frame.likelihood, frame.table, frame.table.rows
    eta = np.full(n, null_level(own))
    r, w = own.working(eta)
    size = min(n, int(np.clip(_CELLS // len(predictors), *_ROWS)))
    rows = np.sort(np.random.default_rng(0).choice(n, size, replace=False))
    coded = {name: _level_means(table, name, r, w) for name in predictors if name in table.labels}
    numbers = [name for name in predictors if name not in coded]
    z = np.vstack([table.block[table.slots_of(numbers)[:, None], rows], *(one[rows] for one in coded.values())])
    centre, low, high = z.mean(axis=1), z.min(axis=1), z.max(axis=1)
    unit = np.where(high > low, high - low, np.inf)
    z = (z - centre[:, None]) / unit[:, None]
    degrees = range(1, _DEGREE + 1 if len(z) <= _CURVED_COLUMNS else 2)
    pool = np.vstack([z**degree for degree in degrees]) if len(degrees) > 1 else z
    groupings = [np.unique(one.codes[rows], return_inverse=True)[1] for one in candidates]
    if chosen := _forward(pool, r[rows], w[rows] / w.max(), groupings):
        design = np.vstack([np.ones(size), pool[chosen]])
        b = fit_unpenalised(RowsInMemory(Dense(design), own.take(rows)), len(design)).coefficients
        eta[:], names = b[0], [*numbers, *coded]
        for slope, (power, j) in zip(b[1:], (divmod(place, len(z)) for place in chosen), strict=True):
            x = coded[names[j]] if names[j] in coded else table.numbers(names[j])
            eta += slope * ((x.clip(low[j], high[j]) - centre[j]) / unit[j]) ** (power + 1)
    scale = float(np.abs(r * np.sqrt(w)).max())
    r, w = own.working(eta)
    residuals = np.nan_to_num(r * np.sqrt(w) / scale, posinf=0, neginf=0)
    # What an exact fit leaves is rounding, which has patterns of its own.
    return np.asarray(residuals - residuals.mean()) if np.ptp(residuals) > 1e-9 else np.zeros(n)


def _level_means(table: Table, name: str, r: Floats, w: Floats) -> Floats:
    """A category as one column."""
    codes = table.labels[name].codes
    return np.asarray(np.bincount(codes, w * r)[codes] / np.bincount(codes, w)[codes])


def _forward(pool: Floats, y: Floats, w: Floats, groupings: Sequence[Ints]) -> list[int]:
    """The columns that lower BIC, best first. They may take no more than a third of the df between the levels of any
    grouping, since enough columns that describe subjects would fit those exactly."""
    n, root = len(y), np.sqrt(w)
    basis, x = (root / np.linalg.norm(root))[None], pool * root
    floor = 1e-9 * np.einsum("ij,ij->i", x, x)
    x -= np.outer(x @ basis[0], basis[0])
    r = root * y / (np.abs(y).max() or 1)
    r -= basis[0] * (basis[0] @ r)
    lengths, pulls, chosen = np.einsum("ij,ij->i", x, x), x @ r, list[int]()
    cost, exact = max(np.log(n), 2 * np.log(len(x))), 1e-20 * (r @ r)
    totals = [np.bincount(codes, w) for codes in groupings]
    room = np.array([1 + len(one) / 3 for one in totals])
    for _ in range(2 * _STEPS):
        gains = np.divide(pulls**2, lengths, out=np.zeros(len(x)), where=lengths > floor)
        best = int(np.argmax(gains))
        if len(chosen) >= min(_STEPS, n // 5) or not (gains[best] * n > cost * (r @ r) and r @ r > exact):
            break
        q, floor[best] = x[best] - (basis @ x[best]) @ basis, np.inf
        q /= np.linalg.norm(q)
        between = [np.bincount(codes, root * q) ** 2 @ (1 / one) for codes, one in zip(groupings, totals, strict=True)]
        if (room >= between).all():
            along, step, basis, room = x @ q, q @ r, np.vstack([basis, q]), room - between
            lengths, pulls, r = lengths - along**2, pulls - along * step, r - q * step
            chosen.append(best)
    return chosen
