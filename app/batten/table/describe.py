"""What the API says about a dataset."""

from typing import Annotated, Literal, NotRequired

import numpy as np
from pydantic import BaseModel, Field, SkipValidation
from typing_extensions import TypedDict

from batten.arrays import Ints
from batten.errors import Notice
from batten.table.model import Cell, ColumnType, Table, cells

FEW = 20


class Column(TypedDict):
    """`min` and `max` describe numbers and dates, `mean` numbers, and `levels` the first 20 labels. `distinct` counts
    the values of a label column, or of any other that has at most 20. `remark` says why a column is text."""

    name: str
    type: ColumnType
    missing: int
    min: NotRequired[Cell]
    max: NotRequired[Cell]
    mean: NotRequired[float | None]
    distinct: NotRequired[int]
    levels: NotRequired[list[str]]
    remark: NotRequired[str]


class Format(BaseModel):
    """How the file was read."""

    kind: Literal["text", "parquet"]
    encoding: str | None = None
    delimiter: str | None = None


class DatasetEntry(BaseModel):
    id: str
    name: str
    created: str = Field(description="ISO 8601, in UTC.")
    rows: int
    column_count: int


class Dataset(DatasetEntry):
    columns: Annotated[list[Column], SkipValidation]
    format: Format
    warnings: list[Notice]


def _few_distinct(table: Table) -> Ints:
    """The number of distinct values in each row of the block, or some number above `FEW`."""

    def count(slots: Ints | slice, rows: slice) -> Ints:
        ordered = np.sort(table.block[slots, rows], axis=1)
        counts: Ints = (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) + ~np.isnan(ordered[:, 0])
        return counts

    counts = count(slice(None), slice(3 * FEW))
    unsure = np.flatnonzero(counts <= FEW)
    counts[unsure] = count(unsure, slice(None))
    return counts


def describe_columns(table: Table) -> list[Column]:
    extent, distinct = table.extent, _few_distinct(table).tolist()
    with np.errstate(all="ignore"):
        total = table.block.sum(axis=1)
        gappy = np.flatnonzero(extent.missing)
        total[gappy] = np.nansum(table.block[gappy], axis=1)
        mean = (total / (table.rows - extent.missing)).tolist()
    missing, low, high = extent.missing.tolist(), cells(extent.low, "number"), cells(extent.high, "number")
    columns: list[Column] = []
    for name, kind in table.types.items():
        column: Column
        if name in table.labels:
            levels = table.labels[name].levels
            column = {"name": name, "type": kind, "missing": table.missing_count(name), "distinct": len(levels)}
            column["levels"] = [level[:200] for level in levels[:FEW]]
        else:
            slot = table.slots[name]
            column = {"name": name, "type": kind, "missing": missing[slot], "min": low[slot], "max": high[slot]}
            if kind == "number":
                column["mean"] = mean[slot]
            else:
                column["min"], column["max"] = cells(np.array([extent.low[slot], extent.high[slot]]), kind)
            if distinct[slot] <= FEW:
                column["distinct"] = distinct[slot]
        if name in table.remarks:
            column["remark"] = table.remarks[name]
        columns.append(column)
    return columns
