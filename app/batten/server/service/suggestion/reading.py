"""What a suggestion is asked, and what it answers."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field

from batten.data.table import Cell
from batten.families import FAMILIES, FOR_NUMBERS, FOR_TIMES, FOR_TWO_VALUES
from batten.methods import BY_NAME
from batten.results.common import optional
from batten.spec import Spec

if TYPE_CHECKING:
    _Kind = str
else:
    _Kind = Literal[FOR_NUMBERS.name, FOR_TWO_VALUES.name, FOR_TIMES.name]


class LikelyFit(BaseModel):
    """A fit to try: send `request` to `fits/{method}`, or to `fits/{method}/grouped` if it has `by`."""

    method: str
    request: dict[str, Any]
    title: str | None = optional("A few words that tell it from the table's other likely fits.")
    why: str | None = optional("Why the table reads this way, in one sentence.")
    reason: str | None = optional("Why that family.")
    events: list[Cell] | None = optional("The values of `status`, if the `event` of the request is only a guess.")


class Suggestion(LikelyFit):
    """The first fit to try."""

    alternatives: list[LikelyFit] | None = optional("Up to three other likely readings of the table.")
    identifiers: list[str] | None = optional("The columns that number rows or name subjects, and so predict nothing.")


class SuggestionQuery(Spec):
    """What is settled already. The suggestion fills in the rest."""

    y: str | None = Field(None, description="The response. A time or its status gives the Cox model of both.")
    family: _Kind | None = Field(
        None,
        description="Whether to look for a measurement, events, or a time with a status. With `y` it only settles "
        "whether the model is Cox's.",
    )
    method: Literal["smoothing-spline", "path"] | None = Field(
        None, description="A curve needs a number or date as x. For classes it is an additive model."
    )

    def met_by(self, suggestion: Suggestion) -> bool:
        own = {"method": suggestion.method, "family": FOR_NUMBERS.name} | suggestion.request
        return all(own[name] == value for name, value in self.model_dump(exclude_none=True).items())

    @property
    def wants_times(self) -> bool:
        return self.family is not None and FAMILIES[self.family].censored

    @property
    def allows_times(self) -> bool:
        return self.family is None and not (self.method and BY_NAME[self.method].request.refusal(FOR_TIMES))
