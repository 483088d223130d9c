"""The request for a smoothing spline."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from batten.data.table import Table
from batten.design.terms.specs import TermSpec, only_one
from batten.errors import BattenError
from batten.inference.request import CurveRequest
from batten.solvers.spline.smoothness import Criterion
from batten.spec import Number


class SmoothingSplineRequest(CurveRequest):
    """Give at most one of `df`, `lambda` and `select`."""

    x: Annotated[str, only_one(str)] = Field(description="A number or date column.")
    df: Number | None = Field(None, ge=2, description="From 2, the straight line, to the number of distinct x.")
    lambda_: Number | None = Field(None, alias="lambda", ge=0, description="For x scaled to [0, 1]. 0 interpolates.")
    select: Literal["reml", "gcv", "loocv"] | None = Field(None, description="The rule for λ. Default: reml.")
    band: Literal["bayesian", "frequentist"] = "bayesian"

    @field_validator("x", mode="before")
    @classmethod
    def _no_term(cls, x: Any) -> Any:
        if isinstance(x[0] if isinstance(x, list) and x else x, dict):
            raise ValueError("A smoothing spline takes a column's name. For a kind of term, use the method 'additive'.")
        return x

    @model_validator(mode="after")
    def _one_smoothness(self) -> Self:
        self.at_most_one("df", "lambda_", "select")
        return self

    @classmethod
    def spelt_out(cls, body: dict[str, Any], table: Table | None, taken: Collection[str] = ()) -> dict[str, Any]:
        """The method is itself a smooth, so `s(x)` is `x`."""
        fields = super().spelt_out(body, table, taken)
        if fields is body or len(fields["x"]) > 1 or isinstance(term := fields["x"][0], str):
            return fields
        if term != {"kind": "smooth", "column": term.get("column")}:
            raise BattenError(
                "A smoothing spline's formula is y ~ x, or y ~ s(x). For more, use the method 'additive'."
            )
        return fields | {"x": term["column"]}

    @property
    def criterion(self) -> Criterion | None:
        return (self.select or "reml") if self.df is None and self.lambda_ is None else None

    def terms(self, table: Table) -> Sequence[TermSpec]:
        return [self.x]

    def memory(self, table: Table, n: int) -> float:
        return n * (280 if self.family.least_squares else 400)
