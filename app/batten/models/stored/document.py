"""A whole model as one JSON document."""

from codecs import BOM_UTF8
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, ValidationError
from pydantic_core import from_json

from batten import limits
from batten.complaints import complaint
from batten.data.files.options import Conventions
from batten.data.table import ColumnType, cells, label_of
from batten.design.rounding import round_step, rounded_ends, to_step
from batten.design.terms.expression import is_label, key_of
from batten.errors import ModelError
from batten.families import NamedFamily
from batten.models.equation import SavedModel
from batten.models.stored.equations import SavedEquation
from batten.models.stored.parts import Count, Part, Real, SavedCell, Types, require, type_of
from batten.spec import ModelName

FORMAT_VERSION = 2


class Input(Part):
    """A column that a new row needs. `min` and `max` are those of the fitted rows."""

    name: str
    type: ColumnType
    shown_as: Literal["time"] | None = Field(None, description="For seconds.", exclude_if=lambda value: value is None)
    typical: SavedCell = Field(description="A middling value, or the commonest level.")
    min: SavedCell = Field(None, exclude_if=lambda value: value is None)
    max: SavedCell = Field(None, exclude_if=lambda value: value is None)
    levels: list[str] | None = Field(None, exclude_if=lambda value: value is None)

    def rounded(self) -> Self:
        if self.levels is not None or is_label(self.type) or None in (self.min, self.max, self.typical):
            return self
        low, high, typical = (float(key_of(label_of(cell), self.type)) for cell in (self.min, self.max, self.typical))
        step = round_step(low, high) / 10
        step = max(step, 1) if self.type != "number" or typical % 1 == 0 else step
        values = cells(np.array([*rounded_ends(low, high), to_step(round(typical / step), step)]), self.type)
        return self.model_copy(update=dict(zip(("min", "max", "typical"), values, strict=True)))


class Source(Part):
    """The data that a model was fitted to. Inline data has no `id` or `name`."""

    id: str | None
    name: str | None
    rows: Count
    hash: str | None = Field(
        description="Of the whole table's names, types and values, whatever file they came in. A compact form has none."
    )
    conventions: Conventions | None = Field(None, exclude_if=lambda value: value is None)


class RowCounts(Part):
    used: Count
    dropped: Count


class ModelFacts(Part):
    """What a model is, and where it came from."""

    form: Literal["exact", "compact"] = Field("exact", description="`compact` if it was imported from such an export.")
    method: str = Field(max_length=100)
    y: str
    y_shown_as: Literal["time"] | None = Field(None, description="For seconds.", exclude_if=lambda value: value is None)
    family: NamedFamily
    event: SavedCell = Field(description="The label that counts as 1, or the `status` of an event.")
    inputs: list[Input] = Field(max_length=limits.COLUMNS, description="`by` and `offset` are among them.")
    offset: str | None
    log_offset: bool = Field(False, description="Its logarithm is added.", exclude_if=lambda value: not value)
    weights: str | None
    by: str | None
    horizons: list[Annotated[Real, Field(ge=0)]] | None = Field(
        None,
        min_length=1,
        max_length=limits.HORIZONS,
        description="Of its `risks`: the request's, or else a few round times.",
        exclude_if=lambda value: value is None,
    )
    rows: RowCounts
    request: dict[str, JsonValue] = Field(description="As it was sent, without `data`, `at`, `figures` and `save_as`.")
    data: Source
    batten_version: str = Field(max_length=100, description="Of the Batten that fitted it.")
    fitted: str = Field(max_length=100, description="ISO 8601, in UTC.")


class _Format(Part):
    format: Literal["batten-model"]
    format_version: int = Field(ge=1)


class _Heading(_Format):
    name: ModelName
    holds: str | None = Field(None, max_length=1000, description="In an export: what it gives away of the data.")


class Document(ModelFacts, _Heading):
    equations: list[SavedEquation] = Field(min_length=1, max_length=limits.GROUPS)

    @property
    def types(self) -> Types:
        return {one.name: one.type for one in self.inputs}

    def restore(self) -> SavedModel:
        types = self.types
        require(len(types) == len(self.inputs), "an input comes twice")
        for name, numeric in (self.offset, True), (self.by, False):
            if name is not None:
                type_of(name, types, numeric)
        require(self.weights not in types or types[str(self.weights)] == "number", "'weights' are not numbers")
        require(self.offset is not None or not self.log_offset, "'log_offset' has no 'offset'")
        levels = {label_of(one.level) for one in self.equations if one.level is not None}
        count = len(self.equations)
        matched = (count == 1 and not levels) if self.by is None else len(levels) == count
        require(matched, "each level of 'by' needs one equation")
        require(len({one.predictor.kind for one in self.equations}) == 1, "its equations are of different kinds")
        filled = {name for one in self.equations for name in one.fills or ()}
        require(filled.isdisjoint([self.by, self.offset, self.weights]), "'fills' names a column that is never filled")
        equations = [one.restore(types, self.family) for one in self.equations]
        if self.horizons:
            require(self.family.censored, "'horizons' do not suit its family")
            equations = [replace(one, asked=replace(one.asked, horizons=tuple(self.horizons))) for one in equations]
        return SavedModel(
            self.name,
            self.method,
            self.y,
            self.family,
            self.event,
            types,
            self.offset,
            self.weights,
            self.by,
            equations,
            {one.name: set(one.levels) for one in self.inputs if one.levels},
            self.holds,
            frozenset(one.name for one in self.inputs if one.shown_as and one.type == "number"),
            conventions=self.data.conventions or Conventions(),
            timed=self.y_shown_as is not None,
            log_offset=self.log_offset,
        )


def read_document(text: bytes) -> Document:
    """It is parsed first, since checking JSON directly copies the whole of it into the record of each fault."""
    try:
        given = from_json(text.removeprefix(BOM_UTF8))
        found = _Format.model_validate(given, extra="ignore").format_version
    except ValueError:
        raise ModelError(
            "This is not a model that Batten exported as JSON, or it is cut off. Export it again."
        ) from None
    if found > FORMAT_VERSION:
        raise ModelError(
            f"The model has format version {found}, and this Batten reads up to {FORMAT_VERSION}. Upgrade it."
        )
    try:
        return Document.model_validate(given)
    except ValidationError as error:
        raise ModelError(f"The model is damaged. {complaint(error.errors()[0])}") from None
