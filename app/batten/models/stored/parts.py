"""What the parts of a model's document are made of.

Pydantic checks each value. A part's `restore` checks that they agree, since kernels index arrays unchecked.
"""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from batten.arrays import Floats
from batten.data.table import ColumnType
from batten.errors import ModelError, quoted

Real = Annotated[float, Field(allow_inf_nan=False)]
Positive = Annotated[Real, Field(gt=0)]
Vector = Annotated[list[Real], Field(fail_fast=True)]
Matrix = Annotated[list[Vector], Field(fail_fast=True)]
Types = Mapping[str, ColumnType]


class Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, validate_by_name=True, serialize_by_alias=True, defer_build=True
    )


def require(condition: object, fault: str) -> None:
    if not condition:
        raise ModelError(f"The model does not hold together: {fault}. Export it again, and do not edit the file.")


def vector(values: list[float], size: int, field: str) -> Floats:
    require(len(values) == size, f"'{field}' has a length of {len(values):,}, not {size:,}")
    return np.array(values, dtype=np.float64)


def matrix(rows: list[list[float]], height: int | None, width: int, field: str) -> Floats:
    require(height in (None, len(rows)) and all(len(row) == width for row in rows), f"'{field}' has the wrong shape")
    return np.array(rows, dtype=np.float64).reshape(len(rows), width)


def ascending(values: list[float], field: str) -> Floats:
    array = np.array(values, dtype=np.float64)
    require((np.diff(array) > 0).all() and np.isfinite(array[-1:] - array[:1]).all(), f"'{field}' does not ascend")
    return array


def type_of(column: str, types: Types, numeric: bool = True) -> ColumnType:
    require(column in types, f"{quoted(column)} is not among its 'inputs'")
    require(not numeric or types[column] not in ("category", "text"), f"{quoted(column)} holds labels, not numbers")
    return types[column]
