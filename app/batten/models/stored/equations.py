"""The stored form of one fit: its predictor, its bands and what its family learnt."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
import polars as pl
from pydantic import Field

from batten import limits
from batten.arrays import Floats
from batten.data.table import ColumnType, Labels, Table, assemble, label_of
from batten.design.filling import Filling
from batten.errors import ModelError, Notice
from batten.families.classes import Classes
from batten.families.family import Family
from batten.inference.bands import Asked, Noise
from batten.models.class_predictors import BandedClassPredictor, ClassPredictor
from batten.models.equation import Equation
from batten.models.predictors import BandedPredictor, Predictor
from batten.models.stored.baseline import SavedBaseline
from batten.models.stored.centiles import SavedCentiles
from batten.models.stored.noise import SavedNoise
from batten.models.stored.parts import Count, Part, Positive, Real, SavedCell, Types, require, type_of
from batten.models.stored.predictors import SavedPredictor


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
    level: SavedCell = Field(description="Of `by`.")
    rows: Count | None = Field(None, description="Absent from format version 1.")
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
    baseline: SavedBaseline | None = Field(None, exclude_if=lambda value: value is None)

    @classmethod
    def of(cls, equation: Equation) -> "SavedEquation":
        bands = None if equation.noise is None else SavedBands.of(equation, equation.noise)
        own = {"level": equation.level, "rows": equation.rows, "warnings": list(equation.warnings), "bands": bands}
        family = equation.family
        learnt = {
            "parameters": family.parameters or None,
            "fills": dict(equation.filling.values) or None,
            "classes": list(family.levels) if isinstance(family, Classes) else None,
            "baseline": equation.baseline and SavedBaseline.of(equation.baseline),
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
        if self.baseline is not None:
            require(family.censored, "a 'baseline' does not suit its family")
            require(filling.values.keys().isdisjoint(self.baseline.columns), "'fills' names a column of the strata")
            equation = replace(equation, baseline=self.baseline.restore(types, equation.predictor))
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
