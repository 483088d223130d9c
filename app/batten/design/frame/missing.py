"""Whether a fit drops the rows that lack a value, or fills them."""

from collections.abc import Sequence
from itertools import filterfalse

import numpy as np

from batten.arrays import Ints
from batten.data.table import Table
from batten.design.filling import FilledTable, Filling, missing_level
from batten.design.frame.complete_rows import complete_rows, usable_rows
from batten.design.frame.follow_up import timeless_rows
from batten.design.frame.request import FitRequest
from batten.design.rounding import steadied
from batten.errors import DataError, Notice, counted, listed, quoted
from batten.results.common import Rows


def holes_to_fill(table: Table, request: FitRequest, names: Sequence[str]) -> list[str]:
    """Which of the request's columns it fills, of those that lack a value.

    By default it weighs only what filling would save: a row with no response is lost either way."""
    if request.missing == "drop" or not (request.missing or request.fills_by_default):
        return []
    if not (table.labels or table.extent.missing.any()):
        return []
    if not (gappy := [name for name in names if name in table.types and table.missing_count(name)]):
        return []
    spared = list(filterfalse(request.never_filled(table).__contains__, gappy))
    if request.missing or not spared:
        return spared
    usable = usable_rows(table, set(gappy).difference(spared), request.weights, request.trials)
    return spared if 10 * np.count_nonzero(table.missing(spared) & usable) > np.count_nonzero(usable) else []


def rows_to_fit(table: Table, request: FitRequest) -> tuple[Table, Rows, list[Notice], Ints]:
    """As `complete_rows` gives them, with any holes filled."""
    spared = holes_to_fill(table, request, names := request.columns(table))
    timeless = timeless_rows(table, request)
    used, rows, warnings, kept = complete_rows(table, names, request.weights, request.trials, spared, timeless)
    holes = {name: count for name in spared if (count := used.missing_count(name))}
    if not holes:
        return used, rows, warnings, kept
    if len(used.types) > len(names):
        used = used.take(np.arange(used.rows), names)
    empty = [name for name, count in holes.items() if count == used.rows]
    _require_values(request, used, empty)
    filling = _learn(used, request, list(holes))
    rows = Rows.counting(rows.used, rows.dropped, rows.lacking, holes)
    warnings.append(_notice(request, filling, holes, empty, int(used.missing(holes).sum()), used.rows))
    return steadied(FilledTable.of(used, filling), names), rows, warnings, kept


def _require_values(request: FitRequest, table: Table, empty: Sequence[str]) -> None:
    """An empty column on its own is only a constant, and a method may have others to choose from."""
    terms = request.terms(table) if empty else []
    curved = {name for term in terms if not isinstance(term, str) for name in term.inputs if name not in term.coded}
    hopeless = len(empty) == len(set(request.predictors(table))) if empty else False
    for name in (name for name in empty if hopeless or name in curved):
        raise DataError(f"Column {quoted(name)} has no value in the rows used, so nothing can fill it. Leave it out.")


def _learn(table: Table, request: FitRequest, names: Sequence[str]) -> Filling:
    labelled = request.coded(table).union(table.labels)
    means = Filling.of_numbers(table, [name for name in names if name not in labelled])
    levels = {
        name: missing_level(table.labels[name].levels if name in table.labels else [])
        for name in names
        if name in labelled
    }
    return Filling({**means.values, **levels})


def _notice(
    request: FitRequest, filling: Filling, holes: dict[str, int], empty: Sequence[str], rows: int, used: int
) -> Notice:
    names = sorted(holes, key=holes.__getitem__, reverse=True)
    labels = [name for name in names if isinstance(filling.values[name], str)]
    numbers = list(filterfalse(set(labels).union(empty).__contains__, names))
    how = [f"{listed(numbers)} with {'its' if len(numbers) == 1 else 'each column’s'} mean"] * bool(numbers)
    how += [f"{listed(labels)} with a level of its own"] * bool(labels)
    how += [f"{listed(void)} with 0, for want of any value"] if (void := [n for n in empty if n not in labels]) else []
    message = f"Filled {counted(sum(holes.values()), 'missing value')} in {rows:,} of {used:,} rows: {'; '.join(how)}."
    if request.missing is None:
        message += " Dropping those rows would lose over a tenth. To drop them, set 'missing' to 'drop'."
    elif not request.fills_by_default:
        message += " Bands and tests take the filled values as known."
    return Notice(code="values-filled", message=message)


def filling_for(request: FitRequest, table: Table, columns: Sequence[str]) -> Filling:
    """How a fit to the rows of `table` fills these columns of new rows. A number column has a mean even if it had no
    hole; a label has its missing level only if the fit saw that."""
    if request.missing != "fill" and not isinstance(table, FilledTable):
        return Filling()
    known = table.filling.values if isinstance(table, FilledTable) else {}
    apart = request.never_filled(table).union(request.coded(table), known, table.labels)
    found = {**Filling.of_numbers(table, list(filterfalse(apart.__contains__, columns))).values, **known}
    return Filling({name: found[name] for name in columns if name in found})
