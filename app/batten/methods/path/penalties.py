"""The penalties that a request can name."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from batten import limits
from batten.spec import Number, Spec


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


_Power = Annotated[Number, Field(gt=0, le=2)]
_Share = Annotated[Number, Field(ge=0, le=1)]
_TRIED = Field(min_length=1, max_length=limits.CANDIDATES)
Powers = Annotated[list[_Power], _TRIED, BeforeValidator(_listed, json_schema_input_type=_Power | list[_Power])]
Shares = Annotated[list[_Share], _TRIED, BeforeValidator(_listed, json_schema_input_type=_Share | list[_Share])]


class Lasso(Spec):
    """‖b‖₁"""

    kind: Literal["lasso"]


class Ridge(Spec):
    """‖b‖² / 2"""

    kind: Literal["ridge"]


class ElasticNet(Spec):
    """α ‖b‖₁ + (1 - α) ‖b‖² / 2"""

    kind: Literal["elastic-net"]
    alpha: _Share = 0.5


class Lq(Spec):
    """Σ |b|^q / q"""

    kind: Literal["lq"]
    q: Powers = Field(description="One value, or a list to choose from by cross-validation.")


class GroupLasso(Spec):
    """(1 - α) Σ √size ‖b_g‖ + α ‖b‖₁"""

    kind: Literal["group-lasso"]
    groups: list[Annotated[list[str], Field(min_length=1)]] = Field(
        [], description="Lists of term names. A term in none is a group of its own."
    )
    alpha: _Share = 0
    orthonormalize: bool = Field(False, description="Measure a group by the spread of its fitted values.")


class Tikhonov(Spec):
    """‖Γb‖² / 2"""

    kind: Literal["tikhonov"]
    matrix: list[list[Number]] | None = Field(
        None, min_length=1, max_length=2 * limits.DENSE_COLUMNS, description="The rows of Γ."
    )
    difference: int | None = Field(None, ge=1, le=4, description="Γ takes these differences, in the order of `x`.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        self.at_most_one("matrix", "difference")
        if self.matrix is None and self.difference is None:
            raise ValueError("The penalty 'tikhonov' needs a 'matrix' or a 'difference'.")
        return self


Penalty = Annotated[Lasso | Ridge | ElasticNet | Lq | GroupLasso | Tikhonov, Field(discriminator="kind")]
