"""Answers as frames of the caller's kind."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from batten.data.frames.values import is_pandas

Frame = Any


@dataclass(frozen=True, eq=False)
class Kind:
    """Of the caller's data: pandas if it has an `index`, and otherwise Polars."""

    index: Any = None

    @classmethod
    def of(cls, *given: Any) -> Self:
        return cls(next((one.index.copy(deep=True) for one in given if has_index(one)), None))

    def frame(self, columns: Mapping[str, Sequence[Any]], rows: bool = False, dates: Collection[str] = ()) -> Frame:
        """With `rows` it has one for each of the caller's, and takes any index that those had. The columns in `dates`
        hold ISO 8601 strings."""
        series = [_series(name, values, name in dates) for name, values in columns.items()]
        if self.index is None:
            return pl.DataFrame(series)
        import pandas as pd  # type: ignore[import-untyped]

        # Polars would need pyarrow for this.
        frame = pd.DataFrame({one.name: _for_pandas(one) for one in series})
        return frame.set_axis(self.index.copy()) if rows else frame


def has_index(data: Any) -> bool:
    return is_pandas(data, "DataFrame") or is_pandas(data, "Series")


def _series(name: str, values: Any, dated: bool) -> pl.Series:
    if dated:
        whole_days = all(one is None or len(one) == 10 for one in values)
        values = np.array(values, "datetime64[D]" if whole_days else "datetime64[us]")
    series = pl.Series(name, values, strict=False)
    series = series.cast(pl.Float64) if series.dtype == pl.Null else series
    return series.fill_nan(None) if series.dtype.is_float() else series


def _for_pandas(series: pl.Series) -> Any:
    if series.dtype == pl.Date:
        return series.cast(pl.Datetime("us")).to_numpy()
    return series.to_numpy() if series.dtype.is_numeric() or series.dtype.is_temporal() else series.to_list()
