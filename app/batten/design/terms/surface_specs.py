"""How a request describes a penalised surface, and which main effects that holds."""

from collections.abc import Collection, Sequence
from math import prod
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from batten import limits
from batten.data.table import Table
from batten.design.terms.curve import CurveTerm
from batten.design.terms.knots import smooth_knots
from batten.design.terms.products import CentredProduct, Product
from batten.design.terms.simple_specs import BaseTermSpec, ColumnsSpec, require_width, varying
from batten.design.terms.smooth_specs import df_within
from batten.design.terms.smooths import Smooth
from batten.design.terms.term import Term
from batten.errors import DataError, Notice, quoted
from batten.spec import Number

_Knots = Annotated[int, Field(ge=3, le=limits.KNOTS)]


class TensorSpec(ColumnsSpec):
    """A penalised surface over two columns, with a smoothing parameter for each axis. With both main effects it is
    mgcv's `te`, and with neither its `ti`."""

    kind: Literal["tensor"]
    columns: list[str] = Field(min_length=2, max_length=2)
    k: _Knots | tuple[_Knots, _Knots] = Field(5, description="Knots on each axis.")
    df: Number | None = Field(
        None, ge=1, description="Fixes its smoothness, alike on both axes. 1, and 1 for each main effect, is bilinear."
    )
    main_effects: list[str] | None = Field(
        None,
        max_length=2,
        description="The columns whose own effects it holds, besides their interaction. Default: those that no other "
        "term has.",
    )

    penalised = True

    @model_validator(mode="after")
    def _own_columns(self) -> Self:
        for name in (name for name in self.main_effects or () if name not in self.columns):
            raise ValueError(f"'main_effects' names {quoted(name)}, which is not among the 'columns'.")
        return self

    @property
    def mains(self) -> list[str]:
        return [name for name in self.columns if self.main_effects is None or name in self.main_effects]

    @property
    def surface_mains(self) -> list[str]:
        return self.mains

    @property
    def centred_axes(self) -> list[bool]:
        """A column's main effect is its curve times the other axis's constant, which centring takes away."""
        return [name not in self.mains for name in reversed(self.columns)]

    @property
    def _sizes(self) -> list[int]:
        return [self.k, self.k] if isinstance(self.k, int) else list(self.k)

    def size_with(self, knots: Sequence[int]) -> int:
        return prod(k - less for k, less in zip(knots, self.centred_axes, strict=True)) - (len(self.mains) == 2)

    def width(self, table: Table) -> int:
        return self.size_with(self._sizes)

    def builds_on(self, other: BaseTermSpec) -> bool:
        return any(name in self.columns and name not in self.mains for name in other.mains)

    def fixed_df(self, term: Term) -> list[float]:
        if self.df is None:
            return []
        if self.df < (least := 1 + len(self.mains)):
            raise DataError(f"{quoted(term.name)} needs a 'df' of at least {least}, which is bilinear. Raise it.")
        return [df_within(self.df, len(term.names), term) - least]

    def most_df(self, term: Term, knots: int) -> float:
        return self.df or self.size_with([min(len(axis.knots), knots) for axis in term.curves])

    def with_knots(self, knots: int) -> BaseTermSpec:
        return self.model_copy(update={"k": tuple(min(k, knots) for k in self._sizes)})

    def enlarged(self) -> tuple[list[int], BaseTermSpec, object]:
        larger = [k + 1 + k // 2 for k in self._sizes]
        return self._sizes, self.model_copy(update={"k": tuple(larger)}), larger

    def learn(self, table: Table, warnings: list[Notice], beside: Collection[BaseTermSpec] = ()) -> Term:
        """Each axis penalises the curves along it, summed over the other's knots, as mgcv's tensors do."""
        require_width(self.width(table), self.label)
        axes = zip(self.columns, self._sizes, self.centred_axes, strict=True)
        first, second = spaces = [_axis(*axis, table, warnings) for axis in axes]
        members = [CurveTerm.learn(name, name, table, space) for name, space in zip(self.columns, spaces, strict=True)]
        kind, skip = (CentredProduct, 0) if any(self.centred_axes) else (Product, 1)
        diagonals = np.repeat(first.roughness, second.size)[skip:], np.tile(second.roughness, first.size)[skip:]
        return kind(self.label, members, nested=True, skip=skip, diagonals=[d for d in diagonals if d.any()])


def _axis(column: str, k: int, centred: bool, table: Table, warnings: list[Notice]) -> Smooth:
    x = varying(column, table)
    space = Smooth.on(smooth_knots(table, k, column, warnings))
    return space.centred(x).orthonormal() if centred else space


def with_main_effects(specs: Sequence[BaseTermSpec]) -> list[BaseTermSpec]:
    """Each surface that leaves them open takes the main effects that no other term has, the earliest first."""
    undecided = {i: one for i, one in enumerate(specs) if isinstance(one, TensorSpec) and one.main_effects is None}
    taken, whole = {name for i, one in enumerate(specs) if i not in undecided for name in one.mains}, list(specs)
    for i, one in undecided.items():
        whole[i] = one.model_copy(update={"main_effects": [name for name in one.columns if name not in taken]})
        taken.update(one.columns)
    return whole


def shared_main_effects(specs: Sequence[BaseTermSpec]) -> dict[int, list[str]]:
    """For each surface that has any, by its place: those of its main effects that another term has too."""
    found = {
        i: [name for name in one.mains if any(name in other.mains for j, other in enumerate(specs) if j != i)]
        for i, one in enumerate(specs)
        if isinstance(one, TensorSpec)
    }
    return {i: names for i, names in found.items() if names}
