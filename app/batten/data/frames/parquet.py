"""A caller's table as a Parquet file that a server reads back unchanged."""

from io import BytesIO
from typing import Literal

import numpy as np
import polars as pl
from pydantic import BaseModel, Field

from batten.data.inline import ISO
from batten.data.table import Table

KEY = "batten.table"


class Declared(BaseModel):
    """What a column's own type cannot say."""

    type: Literal["category", "text"] | None = None
    remark: str | None = Field(None, max_length=2000)
    timed: bool = False


class Declarations(BaseModel):
    """In the file's metadata. They also say that its values are meant as they stand: none is a fault code, and no
    label is a misspelling of another."""

    columns: dict[str, Declared]


def fits_in_json(table: Table) -> bool:
    """Whether inline columns would be read as the same table."""
    return not (table.remarks or table.times) and all(
        one.order is None and one.type == table.types[name] and not (one.levels and all(map(ISO.match, one.levels)))
        for name, one in table.labels.items()
    )


def to_parquet(table: Table) -> bytes:
    columns = {name: Declared(timed=True) for name in table.times}
    for name in table.labels:
        kind: Literal["category", "text"] = "text" if table.types[name] == "text" else "category"
        columns[name] = Declared(type=kind, remark=table.remarks.get(name))
    frame = pl.DataFrame({name: _series(table, name) for name in table.types})
    frame.write_parquet(file := BytesIO(), metadata={KEY: Declarations(columns=columns).model_dump_json()})
    return file.getvalue()


def _series(table: Table, name: str) -> pl.Series:
    if (labels := table.labels.get(name)) is not None:
        return labels.words() if labels.order is None else labels.words().cast(pl.Enum(labels.levels))
    values, kind = table.numbers(name), table.types[name]
    if kind == "datetime":
        return pl.Series(np.round(values * 1e6), nan_to_null=True).cast(pl.Int64).cast(pl.Datetime("us"))
    numbers = pl.Series(values, nan_to_null=True)
    return numbers.cast(pl.Int32).cast(pl.Date) if kind == "date" else numbers
