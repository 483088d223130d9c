"""scikit-learn's arguments as Batten's tables and fields, and Batten's refusals as its errors."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from sklearn.utils.validation import check_array, validate_data

from batten.arrays import Floats
from batten.data.table import ColumnType, Labels, Table
from batten.errors import BattenError, counted
from batten.estimators.given import given_table
from batten.estimators.waiting import warn_of

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")
_PLACE = re.compile(r"^In the formula, at character (\d+)")
_PARAMETERS = {"'lambda'": "'alpha'", "'penalty.alpha'": "'l1_ratio'", "'cv.folds'": "'cv'"}


def as_value_errors(method: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """With contextlib's decorator, warnings would point at that module and not at the caller."""

    @wraps(method)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        try:
            return method(*args, **kwargs)
        except BattenError as error:
            words = error.detail
            for field, parameter in _PARAMETERS.items():
                words = words.replace(field, parameter)
            raise ValueError(words) from error

    return guarded


@contextmanager
def placed_in_terms(left_side: str) -> Iterator[None]:
    """The caller wrote only the formula's right side."""
    try:
        yield
    except BattenError as error:
        error.detail = _PLACE.sub(lambda at: f"In 'terms', at character {int(at[1]) - len(left_side)}", error.detail)
        raise


def plain(value: Any) -> Any:
    """A grid of parameters is often made by NumPy."""
    if isinstance(value, Mapping):
        return {name: plain(one) for name, one in value.items() if one is not None}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def feature_names(estimator: Any) -> list[str]:
    if hasattr(estimator, "feature_names_in_"):
        return list(estimator.feature_names_in_)
    return [f"x{j}" for j in range(estimator.n_features_in_)]


def read_features(estimator: Any, X: Any, fitted: Mapping[str, ColumnType] | None = None) -> Table:
    """New rows come with the types that were `fitted`. Their columns are matched by position, once scikit-learn has
    checked any names."""
    fitting = fitted is None
    if hasattr(X, "columns"):
        validate_data(estimator, X, reset=fitting, skip_check_array=True)
        warn_of((given := given_table(X, fitted=fitted)).warnings)
        return _renamed(given.table, feature_names(estimator))
    checks = {"dtype": np.float64, "ensure_all_finite": "allow-nan", "ensure_min_samples": 1 + fitting}
    block = np.array(validate_data(estimator, X, reset=fitting, **checks).T, order="C")
    return Table(dict.fromkeys(feature_names(estimator), "number"), block, {})


def _renamed(table: Table, names: list[str]) -> Table:
    """All labels are categories, or a column's type would turn on how often they repeat in one fold."""
    new = dict(zip(table.types, names, strict=True))
    words = table.labels.keys() - table.remarks.keys()
    return Table(
        {new[name]: "category" if name in words else kind for name, kind in table.types.items()},
        table.block,
        {new[name]: one for name, one in table.labels.items()},
        {new[name]: one for name, one in table.remarks.items()},
        times=frozenset(map(new.__getitem__, table.times)),
    )


def read_weights(sample_weight: Any, rows: int) -> Floats:
    w: Floats = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if w.shape != (rows,):
        raise ValueError(f"'sample_weight' has the shape {w.shape}, and X has {counted(rows, 'row')}.")
    if not w.any():
        raise ValueError("Every weight in 'sample_weight' is zero, which leaves no row to fit.")
    return w


def with_column(table: Table, name: str, values: Floats | Labels) -> tuple[Table, str]:
    """The table, and the column's name there, which is none of the features'."""
    if (count := len(values.codes if isinstance(values, Labels) else values)) != table.rows:
        raise ValueError(f"'{name}' has {counted(count, 'value')}, and X has {counted(table.rows, 'row')}.")
    while name in table.types:
        name += "_"
    if isinstance(values, Labels):
        return replace(table, types={**table.types, name: "category"}, labels={**table.labels, name: values}), name
    return replace(table, types={**table.types, name: "number"}, block=np.vstack([table.block, values])), name
