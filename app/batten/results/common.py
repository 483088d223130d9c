"""The parts that every result is made of."""

from collections import Counter
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, SkipValidation
from pydantic_core import core_schema

from batten.data.table import Cell
from batten.errors import BattenError, Notice
from batten.families import FAMILIES, NamedFamily

Value = float | None
# Long lists come straight from arrays, so they are not checked value by value. `SkipValidation` would copy each of
# them on its way to JSON.
UNCHECKED = GetPydanticSchema(
    lambda kind, schema: core_schema.json_or_python_schema(schema(kind), core_schema.any_schema())
)
Values = Annotated[list[Value], UNCHECKED]
Cells = Annotated[list[Cell], UNCHECKED]
Figure = dict[str, Any]


def optional(description: str | None = None) -> Any:
    """A field that is left out of the JSON when it does not apply."""
    return Field(None, description=description, exclude_if=lambda value: value is None)


class Result(BaseModel):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)


class MissingIn(Result):
    column: str
    missing: int = Field(description="How many values it lacks.")

    @classmethod
    def most(cls, counts: Mapping[str, int]) -> "MissingIn | None":
        return cls(column=(name := max(counts, key=counts.__getitem__)), missing=counts[name]) if counts else None


class Rows(Result):
    used: int
    dropped: int = Field(description="Rows with a missing value or a weight of 0.")
    filtered: int | None = optional("Rows that `where` left out. They are not among the dropped.")
    costliest: MissingIn | None = optional("The column that cost the most of the dropped rows.")
    filled: int | None = optional("How many missing values were filled.")
    most_filled: MissingIn | None = optional("The column that had the most of those.")
    # By column, so that groups can be added up.
    lacking: SkipValidation[Mapping[str, int]] = Field(default_factory=dict, exclude=True)
    holes: SkipValidation[Mapping[str, int]] = Field(default_factory=dict, exclude=True)

    @classmethod
    def counting(cls, used: int, dropped: int, lacking: Mapping[str, int], holes: Mapping[str, int] = {}) -> "Rows":
        most = {"costliest": MissingIn.most(lacking), "most_filled": MissingIn.most(holes)}
        return cls(used=used, dropped=dropped, filled=sum(holes.values()) or None, lacking=lacking, holes=holes, **most)

    @classmethod
    def together(cls, parts: Sequence["Rows"], count: int, lacking: Mapping[str, int]) -> "Rows":
        """Of `count` rows in all. `lacking` is about those that are in none of the parts."""
        used, dropped_for, holes = sum(one.used for one in parts), Counter(lacking), Counter[str]()
        for one in (one for one in parts if one.lacking or one.holes):
            dropped_for.update(one.lacking)
            holes.update(one.holes)
        return cls.counting(used, count - used, dropped_for, holes)


class Band(Result):
    covers: str = Field(description="What it covers, in words.")
    lower: Values
    upper: Values


class Interval(Result):
    estimate: Values
    lower: Values
    upper: Values


class Derivative(Interval):
    """On the link scale, per unit of x. The band is pointwise."""

    se: Values
    band: Literal["bayesian", "frequentist"]


class Contrast(Interval):
    """With a pointwise band."""

    scale: str = Field(json_schema_extra={"enum": list(dict.fromkeys(one.contrast for one in FAMILIES.values()))})


class Centile(Result):
    centile: float
    values: Values


class Risk(Result):
    """The chance of an event by the `horizon`. null past the end of follow-up."""

    horizon: float
    estimate: Values
    lower: Values | None = optional("If the method has bands. They are pointwise, on the log-log scale.")
    upper: Values | None = optional()
    difference: Interval | None = optional("Of an average: less that at `reference`.")
    ratio: Interval | None = optional("Of an average: over that at `reference`.")


class SurvivalCurve(Result):
    """The chance of no event yet, from each of the `times` until the next."""

    times: Values
    estimate: Values
    lower: Values | None = optional()
    upper: Values | None = optional()


class Predictions(Result):
    """Lists in the order of `at`. A row with a missing value or an unseen level gets null."""

    mean: Values = Field(description="On the response scale.")
    link: Values
    se: Values | None = optional("On the link scale.")
    lower: Values | None = optional("The link's interval, mapped to the response scale.")
    upper: Values | None = optional()
    derivative: Derivative | None = optional()
    contrast: Contrast | None = optional("Each row against itself with the values of `reference` put in.")
    difference: Interval | None = optional("Of an average: less that at `reference`.")
    ratio: Interval | None = optional("Of an average: over that at `reference`.")
    held: dict[str, Cell] | None = optional("Additive models: the values taken for the columns that `at` lacks.")
    prediction: Band | None = optional("For a new observation.")
    centiles: list[Centile] | None = optional("The response's own.")
    centile: Values | None = optional("With `centiles`, if the rows have the response: each one's, from 0 to 100.")
    risks: list[Risk] | None = optional("By each of the `horizons`.")
    survival: list[SurvivalCurve | None] | None = optional("One for each row.")


class Chance(Result):
    mean: Values
    lower: Values | None = optional("Pointwise, if the method has bands.")
    upper: Values | None = optional()
    difference: Interval | None = optional("Of an average: less that at `reference`.")
    ratio: Interval | None = optional("Of an average: over that at `reference`.")


class ClassPredictions(Result):
    """Lists in the order of `at`. A row with a missing value or an unseen level gets null."""

    label: Cells = Field(description="The most likely class.")
    classes: dict[str, Chance] = Field(description="Each one's probability.")
    held: dict[str, Cell] | None = optional("Additive models: the values taken for the columns that `at` lacks.")


class CorrelationUsed(Result):
    along: str
    rho: Value = Field(description="Between rows one `step` apart.")
    step: float = Field(description="In the column's units: days for dates, and seconds for datetimes.")
    nugget: Value = optional(
        "The share of the variance that is each row's own. Each further step keeps rho / (1 - nugget)."
    )


class SubjectUsed(Result):
    column: str
    count: int
    share: Value = optional("The share of the variance that a subject's rows have in common.")


class NoiseUsed(Result):
    spread: Literal["constant", "varying"] = "constant"
    dispersion: float = Field(1.0, description="The factor on the family's variance; 1 if that has a scale of its own.")
    correlation: CorrelationUsed | None = None
    subject: SubjectUsed | None = None
    spread_follows: list[str | None] | None = optional("The columns that a varying spread follows; null is the fit.")
    spread_ratio: Value = optional("Of the widest spread to the narrowest, leaving out 2.5% of the rows at each end.")
    marginal: bool | None = optional(
        "True if the curve is fitted as if to independent rows, "
        "since within subjects or between neighbours y follows x in another way."
    )
    survey_weights: bool | None = optional("True if the weights of events count no rows, and so add no precision.")


class Saved(Result):
    id: str = Field(description="Names this version for as long as it exists.")
    name: str
    version: int = Field(description="Counts from 1 for each name, and is never used twice.")


class FitResult(Result):
    family: NamedFamily
    event: str | float | None = optional("The label that counts as 1, or the `status` of an event.")
    parameters: dict[str, float] | None = optional("The family's own: `theta` or `power`.")
    rows: Rows
    noise: NoiseUsed
    warnings: list[Notice]
    predictions: Predictions | None = optional()
    figures: dict[str, Figure] | None = optional("Plotly figures, by name.")
    model: Saved | None = optional("What `save_as` stored.")


class ClassResult(FitResult):
    levels: list[str] = Field(description="The classes, lowest first if they have an order.")
    predictions: ClassPredictions | None = optional()  # type: ignore[assignment]


class FormulaPlace(Result):
    """Offsets in code points, from 0. `end` is just past the last."""

    start: int
    end: int


class Problem(Result):
    """RFC 9457 problem details."""

    title: str
    status: int
    code: str = Field(description="Stable.")
    detail: str
    place: FormulaPlace | None = optional("Of a mistake in a `formula`.")

    @classmethod
    def of(cls, error: BattenError) -> "Problem":
        title, place = (
            HTTPStatus(error.status).phrase,
            error.place and FormulaPlace(start=error.place[0], end=error.place[1]),
        )
        return cls(title=title, status=error.status, code=error.code, detail=error.detail, place=place)
