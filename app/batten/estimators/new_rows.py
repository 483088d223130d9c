"""A fit's predictions: by its model where that has all it needs, and otherwise as `at` gives them."""

from typing import Any

import numpy as np

from batten.data.table import Table, label_of
from batten.data.where import meeting
from batten.design.frame.new_rows import match_columns
from batten.estimators import answers
from batten.estimators.asking import OF_TERMS, Asker
from batten.estimators.given import GivenTable
from batten.estimators.replies import Columns, Reply, by_group, fits_of, length, stacked
from batten.estimators.waiting import patiently, warn_of
from batten.models.equation import SavedModel
from batten.results.columns import prediction_columns
from batten.server.service.predicting import AskedBands, predict_rows


def _spread(columns: Columns, places: list[int | None]) -> Columns:
    return {name: [None if place is None else own[place] for place in places] for name, own in columns.items()}


def _within(asker: Asker, given: GivenTable, columns: Columns) -> Columns:
    """The fit's own rows are null where its filter left them out."""
    if given is not asker.given or not asker.request.where:
        return columns
    kept = meeting(given.table, asker.request.where)
    return _spread(columns, [int(place) if ok else None for ok, place in zip(kept, kept.cumsum() - 1, strict=True)])


def _rows(asker: Asker, given: GivenTable) -> Table:
    own = given is asker.given and asker.request.where
    return given.table.take(np.flatnonzero(meeting(given.table, asker.request.where))) if own else given.table


def model_answers(asker: Asker, model: SavedModel, given: GivenTable, fields: dict[str, Any]) -> bool:
    """Whether the model alone can. It has no typical values to hold, and learns no centiles."""
    optional = {name for one in model.equations for name in one.predictor.optional}
    unlearnt = "centiles" in fields and not model.equations[0].asked.centiles
    held = getattr(asker.request, "held", {})
    lacking = model.types.keys() - given.table.types.keys() - optional.difference(held)
    holds = bool(lacking) and asker.method in OF_TERMS
    return fields.keys() <= AskedBands.model_fields.keys() and not holds and not unlearnt


def by_model(asker: Asker, model: SavedModel, given: GivenTable, bands: AskedBands) -> Columns:
    predictions, notices = patiently("Predicting", lambda: predict_rows(model, _rows(asker, given), bands))
    # The fit has said what is amiss with its own rows.
    warn_of(() if given is asker.given else (one for one in [*given.warnings, *notices] if one not in asker.told))
    return _within(asker, given, dict(prediction_columns(predictions)))


def ask_at(asker: Asker, given: GivenTable, fields: dict[str, Any]) -> Reply:
    """Columns that the fit does not read are sent only if one that it does is absent, and so may be misspelt."""
    table, request = _rows(asker, given), asker.request
    read, needed = set(request.columns(asker.given.table)), request.predictors(asker.given.table)
    whole = all(name in table.types for name in needed)
    at = {name: table.cells(name) for name in table.types if name != asker.by and (name in read or not whole)}
    warn_of(one for one in given.warnings if one not in asker.told)
    return asker.ask(**fields | {"at": at})


def own_groups(asker: Asker, given: GivenTable) -> list[str | None] | None:
    """Each row's, if the fit has groups and the rows name them."""
    if (by := asker.by) is None or by not in given.table.types:
        return None
    table = match_columns(_rows(asker, given), {by: asker.given.table.types[by]}, "data")
    return [None if cell is None else label_of(cell) for cell in table.cells(by)]


def _predicted(fit: Reply) -> Columns:
    return dict(prediction_columns(fit["predictions"]))


def by_request(asker: Asker, given: GivenTable, fields: dict[str, Any]) -> tuple[Columns, bool]:
    """And whether there is a row for each of those given. With no column for their groups, each group has them all."""
    reply, groups = ask_at(asker, given, fields), own_groups(asker, given)
    if groups is None:
        return _within(asker, given, by_group(reply, _predicted, asker.by, asker.type_of(asker.by))), asker.by is None
    parts = {label_of(level): _predicted(fit) for level, fit in fits_of(reply)}
    starts = {label: k * length(part) for k, (label, part) in enumerate(parts.items())}
    places = [starts[label] + row if label in starts else None for row, label in enumerate(groups)]
    return _within(asker, given, _spread(stacked(list(parts.values())), places)), True


def survival(asker: Asker, given: GivenTable, fields: dict[str, Any]) -> Columns:
    reply, groups = ask_at(asker, given, averaged(asker, given, fields) | {"survival": True}), own_groups(asker, given)
    for level, fit in fits_of(reply) if groups else ():
        curves = zip(fit["predictions"]["survival"], groups or (), strict=True)
        fit["predictions"]["survival"] = [one if own == label_of(level) else None for one, own in curves]
    return by_group(
        reply, lambda fit: answers.survival(fit["predictions"]["survival"]), asker.by, asker.type_of(asker.by)
    )


def averaged(asker: Asker, given: GivenTable, fields: dict[str, Any]) -> dict[str, Any]:
    """An average is along the column that the rows have, if they have but one."""
    own = given.table.types.keys() - {asker.by}
    average = (fields.get("hold") or asker.fields.get("hold")) == "average"
    return {"along": own.pop()} | fields if average and len(own) == 1 and "along" not in asker.fields else fields
