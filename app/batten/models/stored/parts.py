"""What the parts of a model's document are made of.

Pydantic checks each value. A part's `restore` checks that they agree, since kernels index arrays unchecked.
"""

from collections.abc import Iterator, Mapping
from typing import Annotated, Self

import numpy as np
from pydantic import ConfigDict, Field

from batten.arrays import Floats
from batten.data.table import ColumnType
from batten.errors import ModelError, quoted
from batten.spec import FailsFast

Real = Annotated[float, Field(allow_inf_nan=False)]
Positive = Annotated[Real, Field(gt=0)]
Vector = Annotated[list[Real], Field(fail_fast=True)]
Matrix = Annotated[list[Vector], Field(fail_fast=True)]
SavedCell = Real | str | None
Count = Annotated[int, Field(ge=0)]
Types = Mapping[str, ColumnType]


class Part(FailsFast):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, validate_by_name=True, serialize_by_alias=True, defer_build=True
    )

    def _parts(self) -> Iterator[tuple[str, "Part | list[Part]"]]:
        for name, value in self:
            if isinstance(value[0] if isinstance(value, list) and value else value, Part):
                yield name, value

    def rounded(self) -> Self:
        """With round numbers in place of the least and greatest values, where predictions do not depend on those."""
        parts = {
            name: [one.rounded() for one in own] if isinstance(own, list) else own.rounded()
            for name, own in self._parts()
        }
        return self.model_copy(update=parts)

    def marks(self) -> int:
        """The most knots, cuts, levels or leaves by which any of its parts tells rows apart."""
        parts = (one for _, own in self._parts() for one in (own if isinstance(own, list) else [own]))
        return max((one.marks() for one in parts), default=0)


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
