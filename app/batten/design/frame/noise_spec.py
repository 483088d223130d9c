"""How a request says that its rows scatter."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag, WrapSerializer

from batten.design.terms.specs import string_or_object
from batten.errors import quoted
from batten.spec import Spec

_Unnamed = Annotated[Literal["auto", "none"], Tag("[string]")]


class CorrelationSpec(Spec):
    along: str = Field(description="A number or date column. Gaps count as their length.")
    nugget: bool = Field(False, description="Lets a share of the variance be each row's own, as `auto` does.")


class SubjectSpec(Spec):
    column: str = Field(description="Rows that share its value are not independent.")


class NoiseSpec(Spec):
    """`auto` takes a part only on evidence. A part that is named outright also weights a curve of given smoothness."""

    spread: Literal["auto", "constant", "varying"] = Field(
        "auto", description="Whether the variance follows the curved columns, the categories or the fit."
    )
    dispersion: Literal["auto", "fixed", "estimated"] = Field(
        "auto", description="A factor on the variance of counts and of shares of trials."
    )
    correlation: Annotated[_Unnamed | Annotated[CorrelationSpec, Tag("[object]")], Discriminator(string_or_object)] = (
        Field("auto", description="First-order autoregression, within each subject or group.")
    )
    subject: Annotated[_Unnamed | Annotated[SubjectSpec, Tag("[object]")], Discriminator(string_or_object)] = "auto"

    @property
    def plain(self) -> bool:
        return vars(self) == vars(PLAIN)

    @property
    def along(self) -> str | None:
        return None if isinstance(self.correlation, str) else self.correlation.along

    @property
    def takes_nugget(self) -> bool:
        return isinstance(self.correlation, str) or self.correlation.nugget

    @property
    def subject_column(self) -> str | None:
        return None if isinstance(self.subject, str) else self.subject.column

    @property
    def pins(self) -> bool:
        """Whether a part is named that weights the fit."""
        return self.spread == "varying" or bool(self.columns)

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.along, self.subject_column) if name is not None]


PLAIN = NoiseSpec(spread="constant", dispersion="fixed", correlation="none", subject="none")


def _spelt_out(noise: Any) -> Any:
    if isinstance(noise, str) and noise not in ("auto", "plain"):
        raise ValueError("'noise' is 'auto', 'plain', or an object of its parts.")
    for part, key in (("correlation", "along"), ("subject", "column")) if isinstance(noise, dict) else ():
        if isinstance(given := noise.get(part), str) and given not in ("auto", "none"):
            raise ValueError(f"'{part}' is 'auto', 'none', or an object such as {{'{key}': {quoted(given)}}}.")
    return NoiseSpec() if noise == "auto" else PLAIN if noise == "plain" else noise


def _in_a_word(noise: NoiseSpec, whole: Callable[[NoiseSpec], Any]) -> Any:
    return "auto" if noise == NoiseSpec() else "plain" if noise.plain else whole(noise)


NoiseChoice = Annotated[
    NoiseSpec, BeforeValidator(_spelt_out, Literal["auto", "plain"] | NoiseSpec), WrapSerializer(_in_a_word)
]
