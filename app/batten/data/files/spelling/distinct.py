"""Cells repeat, so each is read once."""

import numpy as np
import polars as pl


def encode(cells: pl.Series) -> tuple[pl.Series, np.typing.NDArray[np.int32]]:
    """The distinct cells in order of appearance, and each cell's place among them."""
    distinct = cells.unique(maintain_order=True)
    return distinct, cells.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).to_numpy()
