"""The check on centiles."""

from pydantic import Field

from batten.data.table import Cell
from batten.results.common import Result, optional


def ordinal(centile: float) -> str:
    text = f"{centile:.10g}"
    return text + ("th" if text[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(text[-1], "th"))


class Share(Result):
    """Percentages of the fitted rows."""

    under: float
    up_to: float | None = optional("With the rows that lie on the line, as counts and zeros do.")
    off: bool = Field(description="Whether it is surely and materially not the centile.")


class CentileShares(Result):
    centile: float
    overall: Share
    fifths: list[Share]


class Fifth(Result):
    start: Cell
    end: Cell
    rows: int


class CentileCheck(Result):
    """Each fitted row against the centiles for its own columns, offset and weight."""

    along: str | None
    rows: int
    fifths: list[Fifth] = Field(description="Rows that tie stay together, so there may be fewer than five.")
    shares: list[CentileShares]
