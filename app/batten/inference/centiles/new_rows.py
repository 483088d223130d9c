"""New rows that come with their response, and the centiles that new rows get."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.new_rows import InlineColumns, NewRows, match_columns
from batten.errors import BattenError, counted, quoted
from batten.inference.centiles.fan import Fan
from batten.inference.centiles.surfaces import CentileInputs
from batten.results.common import Centile, Values


@dataclass(frozen=True, kw_only=True)
class ObservedRows(NewRows):
    """`y` is NaN where a row has none."""

    y: Floats


def with_response(new: NewRows, given: InlineColumns | Table, y: str, field: str, times: frozenset[str]) -> NewRows:
    if y not in (given.types if isinstance(given, Table) else given):
        return new
    values = match_columns(given, {y: "number"}, field, times=times & {y}).numbers(y)
    if len(values) != new.count:
        raise BattenError(
            f"In '{field}', {quoted(y)} has {counted(len(values), 'value')}, and the other columns {new.count:,}."
        )
    return ObservedRows(**vars(new), y=values)


def of_population(table: Table, levels: Collection[str]) -> Table:
    """Without the columns that hold the `levels` of random terms."""
    return table.take(np.arange(table.rows), [name for name in table.types if name not in levels]) if levels else table


def centiles_at(
    fan: Fan, centiles: Sequence[float], new: NewRows, link: Floats, weight: float
) -> tuple[list[Centile], Values | None]:
    """Also the centile of each row's own response, if the rows have one. A row with no weight has that `weight`."""
    w = np.full(len(link), weight) if new.weights is None else np.where(new.weights > 0, new.weights, weight)
    rows = CentileInputs(new.table, link, new.offset, w)
    lines = zip(centiles, fan.values(centiles, rows), strict=True)
    own = new.fill(fan.centile_of(new.y[new.places], rows)) if isinstance(new, ObservedRows) else None
    return [Centile(centile=centile, values=new.fill(line)) for centile, line in lines], own
