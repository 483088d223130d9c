"""A saved model's predictions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, Discriminator, Field, Tag

from batten import limits
from batten.arrays import Ints
from batten.data.table import Table
from batten.design.frame.new_rows import InlineColumns, InlineValue, match_columns, read_new_rows
from batten.errors import BattenError, ModelError, Notice
from batten.inference.centiles.new_rows import with_response
from batten.inference.request import NO_BINARY_INTERVAL, Centiles
from batten.models.equation import Equation, SavedModel
from batten.models.predicting import predict
from batten.models.risks import require_room, survival_at
from batten.models.stored.document import Document
from batten.progress import counting
from batten.results.common import Cells, Chance, ClassPredictions, Predictions, Result, Saved, optional
from batten.results.groups import grouped_warnings
from batten.spec import Number, Spec

Part = TypeVar("Part", bound=BaseModel)
_Rows = list[dict[str, InlineValue]]
Rows = InlineColumns | _Rows | Table


def _form(data: object) -> str:
    return "[string]" if isinstance(data, str) else "[list]" if isinstance(data, list) else "[object]"


class AskedBands(Spec):
    coverage: Number | None = Field(None, gt=0, lt=1, description="Default: that of the fit.")
    intervals: list[Literal["prediction"]] | None = Field(
        None, description="Adds an interval for a new observation. Default: as in the fit."
    )
    centiles: Centiles | None = Field(None, description="Others than the fit's, if it had any.")
    horizons: list[Annotated[Number, Field(ge=0)]] | None = Field(
        None, min_length=1, max_length=limits.HORIZONS, description="Cox: of the `risks`. Default: the model's."
    )
    survival: bool = Field(False, description="Cox: adds each row's survival curve.")

    def horizons_for(self, model: SavedModel) -> tuple[float, ...]:
        return tuple(self.horizons or model.equations[0].asked.horizons)


class PredictRequest(AskedBands):
    data: Annotated[
        Annotated[InlineColumns, Tag("[object]")] | Annotated[_Rows, Tag("[list]")] | Annotated[str, Tag("[string]")],
        Discriminator(_form),
    ] = Field(
        description="Columns, a list of rows, or a dataset's id. Columns that the model does not use are ignored."
    )


class Predicted(Result):
    model: Saved = Field(description="The version that answered.")
    predictions: Predictions | ClassPredictions
    warnings: list[Notice] = Field(description="About these rows, and those of the fit that bear on any prediction.")
    columns: dict[str, Cells] | None = optional(
        "With `echo`: the file's. Those that the model does not use are text, as written."
    )


def count_rows(rows: Rows) -> int:
    if isinstance(rows, Table):
        return rows.rows
    return len(rows) if isinstance(rows, list) else max(map(len, rows.values()), default=0)


def as_columns(rows: _Rows, model: SavedModel) -> InlineColumns:
    """A row that lacks a key which others have has a missing value there."""
    names = dict.fromkeys(name for row in rows for name in row) if rows else model.types
    limits.require(len(names) * len(rows), limits.RESULT_CELLS, "cells in 'data'", "Give every row the same keys.")
    return {name: [row.get(name) for row in rows] for name in names}


def _check_times(model: SavedModel, rows: int, bands: AskedBands) -> None:
    if not model.family.censored and (bands.horizons or bands.survival):
        name = "horizons" if bands.horizons else "survival"
        raise BattenError(f"'{name}' belongs to a time to an event, and this model is {model.family}. Leave it out.")
    require_room(rows, len(bands.horizons_for(model)))
    limits.require(rows * bands.survival, limits.SURVIVAL_CURVES, "rows with 'survival'", "Use 'horizons' for more.")


@np.errstate(all="ignore")
def predict_rows(
    model: SavedModel, rows: InlineColumns | Table, bands: AskedBands
) -> tuple[Predictions | ClassPredictions, list[Notice]]:
    _check_times(model, count_rows(rows), bands)
    if model.by is None:
        predictions, warnings = _predict(model, model.equations[0], rows, bands)
        return predictions, grouped_warnings([(None, warnings)])
    present = rows.types if isinstance(rows, Table) else rows
    weights = {model.weights: "number"} if model.weights is not None and model.weights in present else {}
    optional = {name for one in model.equations for name in one.predictor.optional}
    y = {model.y: "number"} if model.equations[0].asked.centiles and model.y in present else {}
    table = match_columns(rows, {**model.types, **weights, **y}, "data", optional, model.response_times)  # type: ignore[dict-item]
    known = np.flatnonzero(~table.missing([model.by]))
    routed = table.take(known, [model.by])
    codes = model.groups.codes(routed)
    order = np.argsort(codes, kind="stable")
    found, starts = np.unique(codes[order], return_index=True)
    members = [
        (model.equations[i], own) for i, own in zip(found, np.split(known[order], starts[1:]), strict=False) if i >= 0
    ]
    # With no rows at all, any equation shows which lists the answer has.
    members = members or [(model.equations[0], known[:0])]
    parts = [_predict(model, equation, table.take(own), bands) for equation, own in counting(members)]
    each = [(one.level, part[1]) for (one, own), part in zip(members, parts, strict=True) if len(own)]
    together: Any = _classes_interleaved if model.family.categorical else _interleaved
    whole = together([part[0] for part in parts], [own for _, own in members], table.rows)
    return whole, [*model.groups.cautions(routed), *grouped_warnings(each)]


def _predict(
    model: SavedModel, equation: Equation, rows: InlineColumns | Table, bands: AskedBands
) -> tuple[Predictions | ClassPredictions, list[Notice]]:
    if bands.coverage is not None or bands.intervals is not None:
        if equation.noise is None:
            raise BattenError(f"The method {model.method} has no bands, so 'coverage' and 'intervals' do not apply.")
        if bands.intervals and model.family.labelled:
            raise BattenError(NO_BINARY_INTERVAL)
        asked = equation.asked
        prediction = asked.prediction if bands.intervals is None else bool(bands.intervals)
        asked = replace(asked, coverage=bands.coverage or asked.coverage, prediction=prediction)
        equation = replace(equation, asked=asked)
    if bands.centiles is not None:
        if not equation.asked.centiles:
            raise BattenError("This model was fitted without 'centiles', so it has none. Fit and save it with some.")
        equation = replace(equation, asked=replace(equation.asked, centiles=tuple(bands.centiles)))
    weights = model.weights if equation.asked.prediction or equation.asked.centiles else None
    warnings = list(equation.warnings)
    if bands.horizons:
        equation = replace(equation, asked=replace(equation.asked, horizons=tuple(bands.horizons)))
    optional = equation.predictor.optional
    new = read_new_rows(
        rows, model.types, equation.columns, model.offset, weights, "data", optional, model.times, model.log_offset
    )
    new = with_response(new, rows, model.y, "data", model.response_times) if equation.asked.centiles else new
    predictions = predict(equation, new := new.filled(equation.filling, warnings), warnings)
    if bands.survival and isinstance(predictions, Predictions):
        predictions.survival = survival_at(equation, new)
    return predictions, warnings


def _interleaved(parts: Sequence[Part], places: Sequence[Ints], count: int) -> Part:
    """The groups' lists as one, in the order of the rows."""
    fields: dict[str, Any] = {}
    for name in type(parts[0]).model_fields:
        having = [k for k, part in enumerate(parts) if getattr(part, name) is not None]
        values, where = [getattr(parts[k], name) for k in having], [places[k] for k in having]
        if not values:
            fields[name] = None
        elif name == "survival":
            curves = dict(zip(np.concatenate(where).tolist(), (one for own in values for one in own), strict=True))
            fields[name] = [curves.get(row) for row in range(count)]
        elif isinstance(values[0], str):
            # Each group has its own median weight, which the second sentence of `covers` gives.
            fields[name] = values[0] if len(set(values)) == 1 else f"{values[0].split('. ')[0].rstrip('.')}."
        elif isinstance(values[0], float):
            fields[name] = values[0]
        elif name in ("centiles", "risks"):
            fields[name] = [_interleaved(own, where, count) for own in zip(*values, strict=True)]
        elif isinstance(values[0], BaseModel):
            fields[name] = _interleaved(values, where, count)
        else:
            whole = np.full(count, np.nan)
            whole[np.concatenate(where)] = np.concatenate(values)
            fields[name] = whole.tolist()
    return type(parts[0])(**fields)


def _classes_interleaved(parts: Sequence[ClassPredictions], places: Sequence[Ints], count: int) -> ClassPredictions:
    """A class that a group never had has no chance there."""
    label = np.full(count, None)
    label[np.concatenate(places)] = [one for part in parts for one in part.label]
    classes = {}
    for level in dict.fromkeys(level for part in parts for level in part.classes):
        own = [
            part.classes.get(level) or Chance(mean=[np.nan if one is None else 0.0 for one in part.label])
            for part in parts
        ]
        classes[level] = _interleaved(own, places, count)
    return ClassPredictions(label=label.tolist(), classes=classes)


@np.errstate(all="ignore")
def prove(document: Document) -> SavedModel:
    """Refuses a document from elsewhere unless each of its equations can be evaluated."""
    model = document.restore()
    row: InlineColumns = {one.name: [one.typical] for one in document.inputs} or {"": [0]}
    try:
        for equation in counting(model.equations):
            _predict(model, equation, row, AskedBands())
    except (BattenError, ValueError, ArithmeticError) as error:
        raise ModelError("The model cannot predict for its own 'typical' row. Export it again.") from error
    return model
