"""A whole model as one JSON document."""

from codecs import BOM_UTF8
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
import polars as pl
from pydantic import Field, JsonValue, ValidationError
from pydantic_core import from_json

from batten import limits
from batten.arrays import Floats
from batten.complaints import complaint
from batten.data.files.options import Conventions
from batten.data.table import ColumnType, Labels, Table, assemble, cells, label_of
from batten.design.filling import Filling
from batten.design.rounding import round_step, rounded_ends, to_step
from batten.design.terms.expression import is_label, key_of
from batten.errors import ModelError, Notice
from batten.families import NamedFamily
from batten.families.classes import Classes
from batten.families.family import Family
from batten.inference.bands import Asked, Noise
from batten.models.class_predictors import BandedClassPredictor, ClassPredictor
from batten.models.equation import Equation, SavedModel
from batten.models.predictors import BandedPredictor, Predictor
from batten.models.stored.centiles import SavedCentiles
from batten.models.stored.noise import SavedNoise
from batten.models.stored.parts import Part, Positive, Real, Types, require, type_of
from batten.models.stored.predictors import SavedPredictor
from batten.spec import ModelName

FORMAT_VERSION = 2
_Cell = Real | str | None
_Count = Annotated[int, Field(ge=0)]


class Input(Part):
    """A column that a new row needs. `min` and `max` are those of the fitted rows."""

    name: str
    type: ColumnType
    shown_as: Literal["time"] | None = Field(None, description="For seconds.", exclude_if=lambda value: value is None)
    typical: _Cell = Field(description="A middling value, or the commonest level.")
    min: _Cell = Field(None, exclude_if=lambda value: value is None)
    max: _Cell = Field(None, exclude_if=lambda value: value is None)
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
    rows: _Count
    hash: str | None = Field(
        description="Of the whole table's names, types and values, whatever file they came in. A compact form has none."
    )
    conventions: Conventions | None = Field(None, exclude_if=lambda value: value is None)


class RowCounts(Part):
    used: _Count
    dropped: _Count


class SavedBands(Part):
    sigma: Annotated[Real, Field(ge=0)] | None = Field(description="null if the fit left nothing to estimate it from.")
    residual_df: Real | None = Field(description="null where σ is known to be 1.")
    typical_weight: Positive
    coverage: Real = Field(gt=0, lt=1)
    prediction: bool
    derivative: Literal[0, 1, 2]
    reference: dict[str, Real | str] | None
    noise: SavedNoise | None = Field(None, description="Absent from format version 1, whose noise is plain.")
    centiles: SavedCentiles | None = Field(None, exclude_if=lambda value: value is None)

    @classmethod
    def of(cls, equation: Equation, noise: Noise) -> "SavedBands":
        asked, row = equation.asked, equation.asked.reference
        reference: dict[str, float | str] | None = None
        if row is not None:
            used = [name for name in row.types if name in equation.predictor.columns]
            reference = {n: label_of(row.cells(n)[0]) if n in row.labels else float(row.numbers(n)[0]) for n in used}
        return cls.model_validate(
            {
                "sigma": noise.sigma if np.isfinite(noise.sigma) else None,
                "residual_df": noise.residual_df if np.isfinite(noise.residual_df) else None,
                "typical_weight": noise.weight,
                "coverage": asked.coverage,
                "prediction": asked.prediction,
                "derivative": asked.derivative,
                "reference": reference,
                "noise": SavedNoise.of(noise.used, noise.scatter),
                "centiles": noise.fan and SavedCentiles.of(noise.fan, asked.centiles),
            }
        )

    def restore(self, types: Types) -> tuple[Noise, Asked]:
        sigma = np.nan if self.sigma is None else self.sigma
        df = np.inf if self.residual_df is None else self.residual_df
        row = None if self.reference is None else _row(self.reference, types)
        noise = Noise(sigma, df, self.typical_weight)
        if self.noise is not None:
            noise = replace(noise, scatter=self.noise.restore(types), used=self.noise.used)
        return noise, Asked(self.coverage, self.prediction, self.derivative, row)


def _row(values: dict[str, float | str], types: Types) -> Table:
    parts: dict[str, tuple[ColumnType, Floats | Labels]] = {}
    for name, value in values.items():
        kind = type_of(name, types, numeric=False)
        require(isinstance(value, str) == (kind in ("category", "text")), "'reference' has a value of the wrong type")
        parts[name] = kind, Labels.of(pl.Series([value])) if isinstance(value, str) else np.array([value])
    return assemble(parts, 1)


class SavedEquation(Part):
    level: _Cell = Field(description="Of `by`.")
    rows: _Count | None = Field(None, description="Absent from format version 1.")
    warnings: list[Notice] = Field(max_length=1000)
    bands: SavedBands | None
    predictor: SavedPredictor
    parameters: dict[str, Positive] | None = Field(None, exclude_if=lambda value: value is None)
    fills: dict[str, Real | str] | None = Field(
        None, description="What stands for a missing value: a number, or a level.", exclude_if=lambda value: not value
    )
    classes: list[str] | None = Field(
        None, min_length=2, max_length=limits.CLASSES, exclude_if=lambda value: value is None
    )

    @classmethod
    def of(cls, equation: Equation) -> "SavedEquation":
        bands = None if equation.noise is None else SavedBands.of(equation, equation.noise)
        own = {"level": equation.level, "rows": equation.rows, "warnings": list(equation.warnings), "bands": bands}
        family = equation.family
        learnt = {
            "parameters": family.parameters or None,
            "fills": dict(equation.filling.values) or None,
            "classes": list(family.levels) if isinstance(family, Classes) else None,
        }
        return cls.model_validate(own | learnt | {"predictor": equation.predictor.stored()})

    def _fitted(self, family: Family, predictor: Predictor) -> Family:
        require((self.parameters or {}).keys() == family.parameters.keys(), "'parameters' do not suit its family")
        require(
            isinstance(predictor, ClassPredictor) == family.categorical == bool(self.classes),
            "'classes' do not suit its family",
        )
        if isinstance(family, Classes) and isinstance(predictor, ClassPredictor):
            family = replace(family, levels=tuple(dict.fromkeys(self.classes or ())))
            require(predictor.link_count == family.link_count, "'classes' do not suit its predictor")
        try:
            return replace(family, **(self.parameters or {}))
        except ValueError as error:
            raise ModelError(f"The model is damaged. {error}") from None

    def restore(self, types: Types, family: Family) -> Equation:
        filling = Filling(self.fills or {})
        equation = self._restore(filling.types(types), family)
        own = {name: types[name] for name in equation.predictor.columns} if filling else {}
        for name, value in filling.values.items():
            type_of(name, own, numeric=not isinstance(value, str))
        return replace(equation, filling=filling) if filling else equation

    def _restore(self, types: Types, family: Family) -> Equation:
        predictor = self.predictor.restore(types)
        family, banded = self._fitted(family, predictor), isinstance(predictor, BandedPredictor | BandedClassPredictor)
        require(banded == bool(self.bands), "'bands' does not suit its predictor")
        if self.bands is None:
            return Equation(predictor, family, warnings=self.warnings, level=self.level, rows=self.rows)
        noise, asked = self.bands.restore(types)
        require(not (asked.prediction and family.labelled), "a model of labels has no 'prediction' interval")
        own = {name: types[name] for name in predictor.columns}
        if centiles := self.bands.centiles:
            require(not family.labelled, "a model of labels has no 'centiles'")
            noise, asked = replace(noise, fan=centiles.restore(own)), replace(asked, centiles=tuple(centiles.asked))
        for name in self.bands.reference or ():
            type_of(name, own, numeric=False)
        require(self.bands.reference != {} or self.predictor.kind == "additive", "'reference' is empty")
        return Equation(predictor, family, noise, asked, self.warnings, self.level, self.rows)


class ModelFacts(Part):
    """What a model is, and where it came from."""

    form: Literal["exact", "compact"] = Field("exact", description="`compact` if it was imported from such an export.")
    method: str = Field(max_length=100)
    y: str
    y_shown_as: Literal["time"] | None = Field(None, description="For seconds.", exclude_if=lambda value: value is None)
    family: NamedFamily
    event: _Cell = Field(description="Binomial only: the label that counts as 1.")
    inputs: list[Input] = Field(max_length=limits.COLUMNS, description="`by` and `offset` are among them.")
    offset: str | None
    weights: str | None
    by: str | None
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
        levels = {label_of(one.level) for one in self.equations if one.level is not None}
        count = len(self.equations)
        matched = (count == 1 and not levels) if self.by is None else len(levels) == count
        require(matched, "each level of 'by' needs one equation")
        require(len({one.predictor.kind for one in self.equations}) == 1, "its equations are of different kinds")
        filled = {name for one in self.equations for name in one.fills or ()}
        require(filled.isdisjoint([self.by, self.offset, self.weights]), "'fills' names a column that is never filled")
        equations = [one.restore(types, self.family) for one in self.equations]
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
