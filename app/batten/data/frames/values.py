"""A list, an array or any library's series as a column."""

import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from batten.data.frames.column import (
    Categories,
    GivenColumn,
    of_floats,
    of_polars,
    of_seconds,
    of_words,
    unfit,
    unfit_type,
)
from batten.data.identifiers import too_long
from batten.data.inline import are_long
from batten.data.table import Labels
from batten.errors import BattenError, quoted

_DAYS_OR_LONGER = "Y", "M", "W", "D"
_NOTHING = type(None)


def is_pandas(value: object, kind: str) -> bool:
    """Without importing it."""
    return isinstance(value, getattr(sys.modules.get("pandas"), kind, ()))


class ShapeError(BattenError, TypeError):
    """Callers of the client catch a `TypeError`."""


def require_values(name: str, values: Any) -> None:
    listlike = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | Set)
    if not listlike or getattr(values, "ndim", 1) != 1:
        raise ShapeError(
            f"Column {quoted(name)} must be one list of values. For a single row, give a list of one dict."
        )


def read_values(name: str, values: Any) -> GivenColumn | Categories:
    require_values(name, values)
    if isinstance(values, pl.Series):
        return of_polars(name, values)
    if isinstance(values, np.ndarray):
        return _of_array(name, values)
    if type(values).__module__.startswith("pandas"):
        return _of_pandas(name, sys.modules["pandas"].Series(values, copy=False))
    if type(values).__module__.startswith("pyarrow"):
        return _of_arrow(name, values)
    if nw.dependencies.is_into_series(values):
        return read_values(name, nw.from_native(values, series_only=True).to_pandas())
    return _of_objects(name, list(values))


def decoded(found: GivenColumn | Categories) -> GivenColumn:
    """With its values in place of their codes."""
    return found.kinds.take(found.codes) if isinstance(found, Categories) else found


def _of_array(name: str, array: Any) -> GivenColumn:
    if np.ma.is_masked(array):
        known = ~np.ma.getmaskarray(array)
        return _of_array(name, array.data[known]).take(np.where(known, np.cumsum(known) - 1, -1))
    array, kind = np.asarray(array), array.dtype.kind
    if kind == "f":
        return of_floats(name, array.astype(np.float64, copy=False))
    if kind in "iub":
        return decoded(of_polars(name, pl.Series(array.astype(array.dtype.newbyteorder("="), copy=False))))
    if kind == "M":
        unit = np.datetime_data(array.dtype)[0]
        since = array.astype("datetime64[s]" if unit in (*_DAYS_OR_LONGER, "s") else "datetime64[us]")
        seconds = (since - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        return of_seconds(name, seconds, "date" if unit in _DAYS_OR_LONGER else "datetime")
    if kind == "m" and np.datetime_data(array.dtype)[0] not in ("Y", "M"):
        return GivenColumn("number", array / np.timedelta64(1, "s"), timed=True)
    if kind == "S":
        return _of_objects(name, np.char.decode(array, errors="replace").tolist())
    return _of_objects(name, array.tolist()) if kind in "OUT" else unfit_type(name, len(array), array.dtype)


def _of_pandas(name: str, series: Any) -> GivenColumn | Categories:
    """Not through narwhals, which needs pyarrow to give these to Polars."""
    pd, dtype = sys.modules["pandas"], series.dtype
    if isinstance(dtype, np.dtype):
        return _of_array(name, series.to_numpy())
    if isinstance(dtype, pd.CategoricalDtype):
        return Categories(series.cat.codes.to_numpy(), _kinds(name, dtype.categories), bool(dtype.ordered))
    if isinstance(dtype, pd.ArrowDtype):
        return _of_arrow(name, series.array.__arrow_array__())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return _of_array(name, series.dt.tz_convert(None).to_numpy())
    if isinstance(dtype, pd.PeriodDtype):
        starts, unit = series.dt.start_time.to_numpy(), dtype.name.removeprefix("period[").lstrip("0123456789")[0]
        return _of_array(name, starts.astype("datetime64[D]") if unit in "YAQMWDB" else starts)
    if isinstance(dtype, pd.SparseDtype):
        return _of_pandas(name, series.sparse.to_dense())
    if hasattr(dtype, "numpy_dtype") and dtype.kind in "iufb":
        filled = series.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return _of_array(name, np.ma.array(filled, mask=series.isna().to_numpy()))
    return _of_objects(name, series.to_numpy(object, na_value=None).tolist())


def _kinds(name: str, categories: Any) -> GivenColumn:
    """Whatever they are, such as the intervals of `pandas.cut`, they can be labels."""
    found = decoded(read_values(name, categories))
    return found if found.odd is None else _of_objects(name, list(map(str, categories)))


def _of_arrow(name: str, array: Any) -> GivenColumn | Categories:
    if hasattr(array.type, "ordered"):
        whole = array.combine_chunks() if hasattr(array, "chunks") else array
        codes = whole.indices.cast("int64").fill_null(-1).to_numpy()
        found = Categories(codes, decoded(_of_arrow(name, whole.dictionary)), True)
        return found if array.type.ordered else _sorted(found)
    try:
        return of_polars(name, pl.Series(array))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return unfit_type(name, len(array), array.type)


def _sorted(found: Categories) -> Categories:
    """Arrow lists categories as they first come, which declares nothing."""
    kinds = found.kinds.values
    order = np.argsort(kinds.codes if isinstance(kinds, Labels) else kinds)
    return Categories(np.append(np.argsort(order), -1)[found.codes], found.kinds.take(order), False)


def _plain(value: Any) -> Any:
    """Every library's missing value becomes None, and its scalars Python's."""
    if value is None or type(value) in (int, bool):
        return value
    if isinstance(value, np.datetime64 | np.timedelta64) and np.datetime_data(value.dtype)[0] == "ns":
        value = value.astype(value.dtype.str.replace("ns", "us"))
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        return int(value)
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str):
        return str.__str__(value) or None
    if isinstance(value, int):
        return value if isinstance(value, bool) else int(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "__float__") and not isinstance(value, Iterable):
        return None if value != value else float(value)
    return value


def _of_objects(name: str, values: Sequence[Any]) -> GivenColumn:
    if not ((kinds := set(map(type, values)) - {_NOTHING}) <= {int, float} or kinds == {str}):
        values = list(map(_plain, values))
        kinds = set(map(type, values)) - {_NOTHING}
    try:
        if kinds <= {int, float}:
            return _of_numbers(name, values)
        if kinds in ({str}, {bool}):
            return decoded(of_polars(name, pl.Series(values, dtype=pl.String if str in kinds else pl.Boolean)))
    except OverflowError:
        return unfit(name, len(values), "holds a number that is too large.", np.inf)
    except (UnicodeError, TypeError):
        return unfit(name, len(values), "holds a string that is not valid Unicode.")
    if all(issubclass(kind, date) for kind in kinds):
        timed = any(issubclass(kind, datetime) for kind in kinds)
        return of_seconds(name, np.array(list(map(_seconds, values))), "datetime" if timed else "date")
    if all(issubclass(kind, time | timedelta) for kind in kinds):
        return GivenColumn("number", np.array(list(map(_seconds, values))), timed=True)
    return _mixed(name, values) if len(kinds) > 1 else unfit_type(name, len(values), kinds.pop().__name__)


def _of_numbers(name: str, values: Sequence[Any]) -> GivenColumn:
    numbers = np.array(values, dtype=np.float64)
    if not are_long(values, numbers):
        return of_floats(name, numbers)
    digits = of_words(pl.Series([None if one is None or one != one else str(int(one)) for one in values]))
    return GivenColumn("text", digits.values, too_long(name, "Make them floats to round them."))


def _seconds(value: date | time | timedelta | None) -> float:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, time):
        return 3600 * value.hour + 60 * value.minute + value.second + value.microsecond / 1e6
    if value is None:
        return np.nan
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _mixed(name: str, values: Sequence[Any]) -> GivenColumn:
    first = type(next(value for value in values if value is not None))
    usual = (_NOTHING, int, float) if first in (int, float) else (_NOTHING, first)
    row = next(row for row, value in enumerate(values) if type(value) not in usual)
    why = f"holds {quoted(str(values[row]))} in row {row + 1:,}, unlike the values before it. Give it one type."
    return unfit(name, len(values), why, [str(values[row])])
