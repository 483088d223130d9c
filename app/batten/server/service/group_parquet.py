"""The curves of many groups, as one Parquet file."""

from io import BytesIO
from typing import Any

import numpy as np
import polars as pl

from batten.arrays import Floats
from batten.data.table import Cell, ColumnType, cells
from batten.errors import BattenError
from batten.server.service.groups import GroupedReply
from batten.threads import blocks, spread

_NUMBERS, _GROUPS_AT_ONCE = ("x", "mean", "se", "lower", "upper"), 1000


def _typed(name: str, shown: list[Cell], kind: ColumnType) -> pl.Series:
    values = pl.Series(name, shown, pl.Float64 if kind == "number" else pl.String)
    if kind not in ("date", "datetime"):
        return values
    if kind == "date" and (values.str.len_bytes() == 10).fill_null(True).all():
        return values.str.to_date("%Y-%m-%d")
    return pl.Series(name, np.array(shown, "datetime64[us]"))


def _dated(curves: list[tuple[ColumnType, Floats]]) -> bool:
    return any(kind in ("date", "datetime") for kind, _ in curves)


def curves_as_parquet(reply: GroupedReply, by: ColumnType) -> bytes:
    """A row for each point of each group's curve. A group with no curve has one row, with its `error`."""
    outcomes, nothing = reply.outcomes, ("number", np.full((5, 1), np.nan))
    if all(one.curve is None and one.error is None for one in outcomes):
        raise BattenError("This model has no number or date column to draw a curve along.")
    curves: list[tuple[Any, Any]] = [one.curve or nothing for one in outcomes]
    levels = _typed("level", [one.level for one in outcomes], by)
    warnings = [" ".join(w.code for w in one.warnings or []) or None for one in outcomes]
    errors = [one.error and one.error.detail for one in outcomes]
    notes = pl.DataFrame({"warnings": warnings, "error": errors}, dict.fromkeys(("warnings", "error"), pl.String))

    def part(some: slice) -> pl.DataFrame:
        own = [values for _, values in curves[some]]
        group = pl.Series(np.repeat(np.arange(some.start, some.stop, dtype=np.uint32), [len(one.T) for one in own]))
        numbers = (pl.Series(name, one, nan_to_null=True) for name, one in zip(_NUMBERS, np.hstack(own), strict=True))
        return pl.DataFrame([levels.gather(group), *numbers, *notes[group]])

    frame = pl.concat(spread(part, blocks(len(curves), _GROUPS_AT_ONCE)), rechunk=False)
    if _dated(curves):
        frame = frame.with_columns(_typed("x", [cell for kind, own in curves for cell in cells(own[0], kind)], "date"))
    frame.write_parquet(file := BytesIO(), compression="lz4")
    return file.getvalue()
