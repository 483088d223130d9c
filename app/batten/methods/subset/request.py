"""The request for a subset search."""

from typing import Literal, Self

from pydantic import Field, model_validator

from batten import limits
from batten.data.table import Table
from batten.design.matrix import total_width
from batten.families.learning import Learning
from batten.methods.list_request import ListRequest
from batten.methods.subset.result import SubsetRule
from batten.solvers.subset.search import Search
from batten.threads import CORES


class SubsetRequest(ListRequest):
    """Give at most one of `select` and `size`."""

    search: Search | None = Field(
        None, description="Default: exhaustive. Other families than gaussian have forward (the default) and backward."
    )
    select: Literal["bic", "aic", "cp", "cv-min", "cv-1se"] | None = Field(
        None, description="Default: bic, or cv-min if `noise` has subjects or a series."
    )
    size: int | None = Field(None, ge=0, strict=True, description="Chooses the subset with this many terms.")
    max_size: int | None = Field(None, ge=1, strict=True, description="The largest size to look for.")
    time_limit: float = Field(
        30, gt=0, le=limits.SEARCH_SECONDS, strict=True, description="Seconds, after which the best so far is returned."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.at_most_one("select", "size")
        if not self.family.least_squares and self.search in ("exhaustive", "swap"):
            raise ValueError(f"The {self.search} 'search' is for the gaussian family. Use 'forward' or 'backward'.")
        if not self.family.least_squares and self.select == "cp":
            raise ValueError("'select' of 'cp' is for the gaussian family. Use 'aic', which is its counterpart.")
        if self.size is not None and self.max_size is not None and self.size > self.max_size:
            raise ValueError("'size' is above 'max_size'. Lower it, or leave 'max_size' out.")
        return self

    @property
    def kind(self) -> Search:
        return self.search or ("exhaustive" if self.family.least_squares else "forward")

    @property
    def seconds_a_search(self) -> float:
        """A family that learns parameters repeats the search, usually two or three times in all."""
        return self.time_limit / (3 if isinstance(self.family, Learning) else 1)

    @property
    def rule(self) -> SubsetRule:
        return "size" if self.size is not None else self.select or "bic"

    @property
    def validates(self) -> bool:
        return self.cv is not None or self.rule.startswith("cv")

    def memory(self, table: Table, n: int) -> float:
        p = total_width(self.terms(table), table)
        return (48 * n * p + 200 * n) * (1 + self.validates * CORES) + 32 * min(p, limits.SEARCH_COLUMNS) ** 3
