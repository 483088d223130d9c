"""What the API says about a dataset."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NotRequired

import numpy as np
from pydantic import BaseModel, Field, SkipValidation
from typing_extensions import TypedDict

from batten.arrays import Ints
from batten.data.files.options import Format, ReadOptions
from batten.data.table import Cell, ColumnType, Table, cells
from batten.errors import Notice
from batten.threads import blocks

FEW = 20
_SORTED_CELLS = 2_000_000


class Alternative(TypedDict):
    choice: str
    values: list[Cell]


class Question(TypedDict):
    """Some `cells` of an ambiguous column, and their values under each choice of the `option` that settles it."""

    option: Literal["decimal", "date_order"]
    cells: list[str]
    readings: list[Alternative]


class DirtyCell(TypedDict):
    line: int
    text: str


class Dirty(TypedDict):
    """The cells that keep a column from being of `type`: how many, and the first 20."""

    type: ColumnType
    count: int
    cells: list[DirtyCell]


class Faults(TypedDict):
    """The fault `codes` that were made missing: in how many cells, and the first 20."""

    codes: list[float]
    count: int
    cells: list[DirtyCell]


class Merge(TypedDict):
    level: str
    spellings: list[str]


class Column(TypedDict):
    """`min` and `max` describe numbers and dates, `mean` numbers, and `levels` the first 20 labels. `distinct` counts
    the values of a label column, or of any other that has at most 20. `remark` says why a column is text.
    Numbers that are `shown_as` a time count seconds."""

    name: str
    type: ColumnType
    missing: int
    shown_as: NotRequired[Literal["time"]]
    min: NotRequired[Cell]
    max: NotRequired[Cell]
    mean: NotRequired[float | None]
    distinct: NotRequired[int]
    label: NotRequired[Annotated[str, Field(description="What a Stata, SPSS or SAS file says that it is.")]]
    levels: NotRequired[list[str]]
    order: NotRequired[Annotated[list[str], Field(description="Of the labels, as their file declares it.")]]
    remark: NotRequired[str]
    question: NotRequired[Question]
    dirty: NotRequired[Dirty]
    faults: NotRequired[Faults]
    merged: NotRequired[list[Merge]]


class DatasetEntry(BaseModel):
    id: str
    name: str
    created: str = Field(description="ISO 8601, in UTC.")
    rows: int
    column_count: int
    source: str | None = Field(description="The dataset that this is another reading of, if any.")


class ReadingEntry(DatasetEntry):
    """A dataset, with what tells it from the other readings of its file."""

    options: ReadOptions
    sheet: str | None = Field(description="The sheet that was read, if the file is a workbook.")


class Dataset(DatasetEntry):
    columns: Annotated[list[Column], SkipValidation]
    format: Format
    options: ReadOptions = Field(description="What the caller set, as against what was detected.")
    warnings: list[Notice]
    imported: bool = Field(False, description="By `batten import`, so that it can be read a block at a time.")
    other_readings: list[str] = Field(
        default_factory=list, description="The other datasets of the same uploaded file, which stays while any does."
    )


def remarks_of(columns: Sequence[Column]) -> dict[str, str]:
    return {column["name"]: column["remark"] for column in columns if "remark" in column}


def times_of(columns: Sequence[Column]) -> frozenset[str]:
    return frozenset(column["name"] for column in columns if "shown_as" in column)


def _few_distinct(table: Table) -> Ints:
    """The number of distinct values in each row of the block, or some number above `FEW`."""

    def count(slots: Ints | slice, rows: slice) -> Ints:
        ordered = np.sort(table.block[slots, rows], axis=1)
        counts: Ints = (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) + ~np.isnan(ordered[:, 0])
        return counts

    counts = count(slice(None), slice(3 * FEW))
    unsure = np.flatnonzero(counts <= FEW)
    # Sorting takes two copies, so it is done for a few long columns at a time.
    for part in blocks(len(unsure), max(_SORTED_CELLS // table.rows, 1)):
        counts[unsure[part]] = count(unsure[part], slice(None))
    return counts


def describe_columns(table: Table, facts: Mapping[str, Any]) -> list[Column]:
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
        column.update(facts.get(name, {}))
        columns.append(column)
    return columns


def describe_kept(table: Table) -> list[Column]:
    """Of some of a dataset's rows, which may lack some of its labels."""
    columns = describe_columns(table, {})
    for column in columns:
        if labels := table.labels.get(column["name"]):
            present = np.flatnonzero(np.bincount(labels.codes + 1)[1:])
            column["distinct"], column["levels"] = len(present), [labels.levels[k][:200] for k in present[:FEW]]
    return columns


class Histogram(BaseModel):
    """`counts` are of equal bins from the column's `min` to its `max`, or of its commonest `labels`."""

    name: str
    counts: list[int]
    labels: list[str] | None


def histogram(table: Table, name: str) -> Histogram:
    if name in table.labels:
        column = table.labels[name]
        counts = np.bincount(column.codes + 1, minlength=len(column.levels) + 1)[1:]
        order = np.argsort(-counts, kind="stable")[:FEW].tolist()
        return Histogram(name=name, counts=counts[order].tolist(), labels=[column.levels[i][:200] for i in order])
    # Halved, since the range of two doubles may not be one.
    values = table.numbers(name)[~table.missing([name])] / 2
    span = float(np.ptp(values)) if len(values) else 0.0
    if span == 0:
        return Histogram(name=name, counts=[len(values)], labels=None)
    bins = np.minimum(((values - values.min()) / span * FEW).astype(np.int64), FEW - 1)
    return Histogram(name=name, counts=np.bincount(bins, minlength=FEW).tolist(), labels=None)
