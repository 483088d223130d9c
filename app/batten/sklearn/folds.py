"""scikit-learn's `cv` as Batten's folds."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from batten.arrays import Floats
from batten.data.table import Table
from batten.sklearn.inputs import with_column


def with_folds(table: Table, cv: Any, seed: Any, X: Any, y: Any, groups: Any) -> tuple[Table, dict[str, Any]]:
    """The table, with any column that the folds need, and the request's `cv`."""
    if cv is not None and not isinstance(cv, Integral):
        table, column = with_column(table, "fold", _fold_of_rows(check_cv(cv).split(X, y, groups), table.rows))
        return table, {"column": column}
    seed = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1)
    if groups is None:
        return table, {"folds": cv, "seed": seed}
    table, group = with_column(table, "groups", np.unique(groups, return_inverse=True)[1].astype(np.float64))
    return table, {"folds": cv, "seed": seed, "group": group}


def _fold_of_rows(splits: Any, rows: int) -> Floats:
    fold, held_out, whole = np.zeros(rows), np.zeros(rows), True
    for number, (train, test) in enumerate(splits):
        fold[test] = number
        held_out[test] += 1
        whole &= np.array_equal(np.sort(np.r_[np.arange(rows)[train], np.arange(rows)[test]]), np.arange(rows))
    if not whole or (held_out != 1).any():
        raise ValueError(
            "'cv' must hold out each row once, and fit all the others, as KFold and GroupKFold do. For other splits, "
            "search over 'alpha' with GridSearchCV."
        )
    return fold
