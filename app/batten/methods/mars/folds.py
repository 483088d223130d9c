"""Cross-validation of MARS, whose two passes are repeated on the training rows of each fold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.filling import Refill
from batten.executor import fan_out
from batten.selection.rules import Validation, cross_validated
from batten.solvers.mars.search import Mars


def cross_validate_sizes(
    mars: Mars, y: Floats, w: Floats, folds: Sequence[Ints], sizes: int, refill: Refill | None = None
) -> Validation:
    """By the squared error of a working response. A fold whose search ends early has its largest model stand for the
    sizes beyond."""
    errors = fan_out(_held_out, (mars, y, w, sizes, refill), folds, 0.9, 2e-8 * mars.x.size * sizes**2 * len(folds))
    return cross_validated(np.array(errors), np.array([w[rows].sum() for rows in folds]))


def _held_out(shared: tuple[Mars, Floats, Floats, int, Refill | None], rows: Ints) -> Floats:
    mars, y, w, sizes, refill = shared
    mars = replace(mars, x=refill(mars.x, rows)) if refill else mars
    training = np.delete(np.arange(len(y)), rows)
    root, errors = np.sqrt(w[training]), []
    if not np.ptp(y[training]):
        return np.full(sizes, w[rows] @ (y[rows] - y[training[0]]) ** 2)
    for model in replace(mars, x=mars.x.take(training, axis=1)).search(y[training], w[training])[:sizes]:
        basis = mars.basis(model.products)
        b = np.linalg.lstsq((basis[:, training] * root).T, y[training] * root)[0]
        errors.append(w[rows] @ (y[rows] - b @ basis[:, rows]) ** 2)
    return np.pad(errors, (0, sizes - len(errors)), "edge")
