"""The result of a path for the time to an event."""

from pydantic import Field

from batten.methods.path.result import PathFit
from batten.results.common import Value, Values, optional


class CoxPathFit(PathFit):
    """Coefficients are log hazard ratios. No intercept is fitted, and `df` counts none."""

    intercepts: Values = Field(description="What makes the link 0 where every column is at its mean.")
    events: int = Field(description="Among the rows used.")
    strata: int = Field(description="How many there are.")
    log_likelihood: Value = Field(description="The chosen model's partial one.")
    concordance: Value = Field(description="Harrell's C of the chosen model, within strata.")
    held_out_concordance: Value = optional("That of `cv` at the chosen λ, if it is on the grid.")
