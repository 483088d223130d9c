"""From a fit to its model's document."""

import hashlib
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Literal

import numpy as np
from pydantic import ValidationError

from batten import limits
from batten.data.blocks import BlockTable
from batten.data.files.options import Conventions
from batten.data.table import Cell, Table, cells, label_of
from batten.design.frame.request import FitRequest
from batten.errors import DataError, ModelError
from batten.inference.compact_baseline import round_horizons
from batten.logs import now
from batten.methods.method import Method
from batten.models.equation import Equation
from batten.models.stored.document import FORMAT_VERSION, Document, Input, RowCounts, Source
from batten.models.stored.equations import SavedEquation
from batten.results.common import Rows

_SAMPLED_ROWS = 2_000


def source_of(table: Table, dataset_id: str | None, name: str | None, usual: Conventions | None = None) -> Source:
    if isinstance(table, BlockTable):
        return Source(id=dataset_id, name=name, rows=sum(table.sizes), hash=table.digest, conventions=usual)
    table.add_to(digest := hashlib.sha256())
    return Source(id=dataset_id, name=name, rows=table.rows, hash=f"sha256:{digest.hexdigest()}", conventions=usual)


def document_of(
    method: Method,
    request: FitRequest,
    equations: Sequence[Equation],
    event: Cell,
    table: Table,
    rows: Rows,
    source: Source,
) -> Document:
    """There is one equation, with no level, unless the request has `by`. `table` has rows that were fitted."""
    if not equations:
        raise DataError("No group could be fitted, so there is no model to save. Without 'save_as' each says why.")
    size, by = sum(one.stored_size for one in equations), getattr(request, "by", None)
    baselines = [one.baseline for one in equations if one.baseline]
    way_out = f"Round {'the times' if baselines else 'x'}, or fit a smaller model."
    limits.require(size, limits.MODEL_NUMBERS, "numbers in the model to save", way_out)
    passing = {"data", "at", "figures", "save_as", *["trials"] * (request.failures is not None)}
    sent = request.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=passing)
    try:
        document = Document(
            format="batten-model",
            format_version=FORMAT_VERSION,
            name=str(request.save_as),
            method=method.name,
            y=request.y,
            y_shown_as=None if request.family.labelled else _shown_as(request.y, table),
            family=request.family,
            event=event,
            inputs=list(_inputs(equations, table, by, request.offset)),
            offset=request.offset,
            log_offset=request.log_offset,
            weights=request.weights,
            by=by,
            horizons=request.horizons or (round_horizons(baselines) if baselines else None),
            rows=RowCounts(used=rows.used, dropped=rows.dropped),
            request=sent,
            data=source,
            batten_version=version("batten"),
            fitted=now(),
            equations=list(map(SavedEquation.of, equations)),
        )
        document.restore()
    except (ValidationError, ModelError) as error:
        raise DataError(
            "The fit has numbers that are not finite, so it cannot be saved. Rescale its columns."
        ) from error
    return document


def _shown_as(name: str, table: Table) -> Literal["time"] | None:
    return "time" if name in table.times else None


def _inputs(equations: Sequence[Equation], table: Table, by: str | None, offset: str | None) -> Iterator[Input]:
    levels = {} if by is None else {by: dict.fromkeys(label_of(one.level) for one in equations)}
    parts = (part for one in equations for part in (one.predictor, one.baseline) if part is not None)
    for category in (found for part in parts for found in part.categories):
        levels.setdefault(category.column, {}).update(dict.fromkeys(category.levels))
    for one in equations:
        for name in levels.keys() & one.filling.values.keys():
            levels[name].pop(label_of(one.filling.values[name]), None)
    names = dict.fromkeys([by, *(name for one in equations for name in one.columns), offset])
    few = table.take(np.linspace(0, table.rows - 1, min(table.rows, _SAMPLED_ROWS)).astype(np.int64))
    for name in (name for name in names if name is not None):
        kind, shown = table.types[name], _shown_as(name, table)
        if name in levels:
            found, codes = few.levels(name)
            common = found[int(np.bincount(codes + 1)[1:].argmax())] if found else None
            common = equations[0].level if name == by else common
            yield Input(name=name, type=kind, shown_as=shown, typical=common, levels=list(levels[name]))
        else:
            slot, middle = table.slots[name], np.sort(few.numbers(name))[(few.rows - few.missing_count(name)) // 2]
            typical, low, high = cells(np.array([middle, table.extent.low[slot], table.extent.high[slot]]), kind)
            yield Input(name=name, type=kind, shown_as=shown, typical=typical, min=low, max=high)
