"""Answers as frames of the caller's kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from batten.data.frames.shapes import has_index

Frame = Any


@dataclass(frozen=True, eq=False)
class Kind:
    """Of the caller's data: pandas if it has an `index`, and otherwise Polars."""

    index: Any = None

    @classmethod
    def of(cls, *given: Any) -> Self:
        return cls(next((one.index.copy(deep=True) for one in given if has_index(one)), None))

    def for_rows(self, count: int) -> Self:
        """The same library, for rows that came with no index."""
        if self.index is None:
            return self
        import pandas as pd  # type: ignore[import-untyped]

        return type(self)(pd.RangeIndex(count))

    def frame(self, columns: Mapping[str, Sequence[Any]], rows: bool = False) -> Frame:
        """With `rows` it has one for each of the caller's, and takes any index that those had."""
        series = [_series(name, values) for name, values in columns.items()]
        if self.index is None:
            return pl.DataFrame(series)
        import pandas as pd

        # Polars would need pyarrow for this.
        frame = pd.DataFrame({one.name: _for_pandas(one) for one in series})
        return frame.set_axis(self.index.copy()) if rows else frame


def _series(name: str, values: Any) -> pl.Series:
    series = pl.Series(name, values, strict=False)
    series = series.cast(pl.Float64) if series.dtype == pl.Null else series
    return series.fill_nan(None) if series.dtype.is_float() else series


def _for_pandas(series: pl.Series) -> Any:
    if series.dtype == pl.Date:
        return series.cast(pl.Datetime("us")).to_numpy()
    return series.to_numpy() if series.dtype.is_numeric() or series.dtype.is_temporal() else series.to_list()
