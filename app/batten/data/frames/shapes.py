"""The columns of a frame, a matrix, a dict or a list of rows, by name."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
import polars as pl

from batten import limits
from batten.arrays import Floats
from batten.data.frames.column import GivenColumn, unfit
from batten.data.frames.values import is_pandas
from batten.data.identifiers import TOO_LONG
from batten.errors import BattenError, quoted

_FORMS = "Give a data frame, a dict of columns, a list of rows, a NumPy array or a file's path."


class Parts(NamedTuple):
    """The `names` that are not among the `others` are plain numbers: the rows of `block`, which is a copy."""

    names: list[str]
    others: dict[str, Any]
    block: Floats | None = None


def split(data: Any) -> Parts:
    if is_pandas(data, "DataFrame"):
        return _of_pandas(data)
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        frame = data.collect() if isinstance(data, pl.LazyFrame) else data
        return _named(frame.columns, frame.get_columns())
    if isinstance(data, Mapping):
        require_one_index({f"column {quoted(str(name))}": values for name, values in data.items()})
        return _named(list(data), list(data.values()))
    if is_pandas(data, "Series") or nw.dependencies.is_into_series(data):
        return _named([own_name(data) or "x"], [data])
    if type(data).__name__ == "RecordBatch":
        return _named(data.schema.names, data.columns)
    if isinstance(found := nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame):
        return _of_narwhals(found) if isinstance(found, nw.DataFrame) else _of_lazy(found)
    if isinstance(data, Sequence) and not isinstance(data, str | bytes):
        return _of_rows(data)
    if hasattr(data, "toarray"):
        limits.require(int(np.prod(data.shape)), limits.DESIGN_CELLS, "cells", "Give fewer.")
        return _of_array(data.toarray())
    if type(data).__module__.startswith("pandas") and getattr(data, "ndim", 0) == 1:
        return _named(["x"], [data])
    if hasattr(data, "__array__"):
        return _of_array(data if np.ma.isMaskedArray(data) else np.asarray(data))
    if hasattr(data, "columns") and hasattr(data, "__getitem__"):
        return _named(list(data.columns), [data[name] for name in data.columns])
    raise BattenError(f"The data is {'missing' if data is None else f'of the type {type(data).__name__}'}. {_FORMS}")


def has_index(data: Any) -> bool:
    return is_pandas(data, "DataFrame") or is_pandas(data, "Series")


def require_one_index(given: Mapping[str, Any]) -> None:
    """Either guess, by place or by label, would silently mismatch somebody's rows."""
    indexed = [(name, one.index) for name, one in given.items() if has_index(one)]
    for name, index in indexed[1:]:
        if len(index) == len(indexed[0][1]) and not index.equals(indexed[0][1]):
            raise BattenError(
                f"The index of {name} is not that of {indexed[0][0]}. To match rows by label, use its .reindex or "
                ".loc; to match them by place, its .to_numpy()."
            )


def own_name(series: Any) -> str | None:
    return name if isinstance(name := getattr(series, "name", None), str) and name else None


def _text(name: object) -> str:
    """The parts of a name of several levels are joined."""
    return "_".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)


def _named(given: Sequence[Any], columns: Sequence[Any]) -> Parts:
    names = list(map(_text, given))
    others = dict(zip(names, columns, strict=True))
    for name in _repeated(names):
        others[name] = _in_doubt(name, len(others[name]))
    return Parts(list(others), others)


def _repeated(names: Sequence[str]) -> set[str]:
    return {name for name, count in Counter(names).items() if count > 1}


def _in_doubt(name: str, rows: int) -> GivenColumn:
    return unfit(name, rows, "is in doubt, since several columns have that name. Rename them.")


def _numbers(matrix: Any) -> tuple[Floats, Any]:
    """As columns × rows, and which of those need no closer look: no infinity, and no whole number that was rounded."""
    block = np.array(matrix.T, np.float64, order="C")
    high, low = np.fmax.reduce(block, axis=1, initial=0), np.fmin.reduce(block, axis=1, initial=0)
    plain = np.maximum(high, -low) < TOO_LONG
    return block if plain.all() else block[plain], plain


def _of_pandas(frame: Any) -> Parts:
    names = list(map(_text, frame.columns))
    twice = _repeated(names)
    quick = np.array([isinstance(one, np.dtype) and one.kind in "iuf" for one in frame.dtypes], bool)
    quick &= np.array([name not in twice for name in names], bool)
    block, plain = _numbers(frame.iloc[:, quick].to_numpy(np.float64))
    quick[quick] = plain
    others = {names[j]: frame.iloc[:, j] for j in np.flatnonzero(~quick).tolist()}
    return Parts(list(dict.fromkeys(names)), others | {name: _in_doubt(name, len(frame)) for name in twice}, block)


def _of_lazy(frame: nw.LazyFrame[Any]) -> Parts:
    """DuckDB's enums lose their order when they are collected."""
    parts = _of_narwhals(frame.collect())
    for name, dtype in frame.collect_schema().items():
        if isinstance(dtype, nw.Enum) and frame.implementation.is_duckdb():
            parts.others[name] = pl.Series(parts.others[name]).cast(pl.String).cast(pl.Enum(dtype.categories))
    return parts


def _of_narwhals(frame: nw.DataFrame[Any]) -> Parts:
    if frame.implementation.is_pyarrow():
        return _named(frame.columns, frame.to_native().columns)
    return split(frame.to_pandas() if frame.implementation.is_pandas_like() else frame.to_polars())


def _matrix_names(width: int) -> list[str]:
    return ["x"] if width == 1 else [f"x{j}" for j in range(width)]


def _of_array(array: Any) -> Parts:
    if array.dtype.names and array.ndim == 1:
        fields = [array[name] for name in array.dtype.names]
        return _named(array.dtype.names, [one if one.ndim == 1 else one.tolist() for one in fields])
    if array.ndim not in (1, 2):
        raise BattenError(f"An array of data has one or two dimensions, and this has {array.ndim}.")
    matrix = array[:, None] if array.ndim == 1 else array
    names = _matrix_names(matrix.shape[1])
    if matrix.dtype.kind not in "iuf" or np.ma.is_masked(matrix):
        return _named(names, list(matrix.T))
    block, plain = _numbers(matrix)
    return Parts(names, {names[j]: matrix[:, j] for j in np.flatnonzero(~plain).tolist()}, block)


def _of_rows(rows: Sequence[Any]) -> Parts:
    """Each is a dict, a named tuple, a list of values or a single value."""
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    if all(isinstance(row, Mapping) for row in rows):
        names = list(dict.fromkeys(name for row in rows for name in row))
        return _named(names, [[row.get(name) for row in rows] for name in names])
    widths = {len(row) if isinstance(row, list | tuple | np.ndarray) else None for row in rows}
    if len(widths) > 1:
        raise BattenError("The rows must all be dicts, or all be lists of one length.")
    columns = [rows] if widths == {None} else list(zip(*rows, strict=True))
    return _named(_matrix_names(len(columns)), columns)
