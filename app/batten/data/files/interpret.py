"""From a grid of text to a typed table, without its totals and fault codes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from batten.arrays import Ints
from batten.data.files.column_types import type_columns
from batten.data.files.columns import CHOICES, TypedColumn
from batten.data.files.faults import blank_faults
from batten.data.files.options import ColumnOptions, Format, ReadOptions, Reason
from batten.data.files.shape.cells import Record
from batten.data.files.shape.grid import ROW_NAMES, Grid, Heading, unique_names
from batten.data.files.shape.line_log import SHOWN_LINES, LineLog
from batten.data.files.shape.totals.looks import group_labels
from batten.data.files.shape.totals.search import find_totals, kept_totals
from batten.data.files.spelling import MISSING
from batten.data.table import Labels, Table, assemble, label_of
from batten.errors import FileError, Notice

_WARNINGS_OF_A_KIND = 10


@dataclass(frozen=True)
class Reading:
    """`facts` are further fields of each column's description, by name. `lines` are where the rows start."""

    table: Table
    format: Format
    warnings: list[Notice]
    facts: Mapping[str, Mapping[str, Any]]
    lines: Ints


def _counts_rows(column: TypedColumn) -> bool:
    """Whether it looks like row names: labels that all differ, or whole numbers that rise from 0 or 1."""
    values = column.values
    if isinstance(values, Labels):
        return len(values.levels) == len(values.codes) and not column.facts
    values = np.asarray(values)
    starts = column.type == "number" and values[0] in (0, 1)
    return starts and bool((np.diff(values) > 0).all() and not (values % 1).any())


def _is_empty(column: TypedColumn) -> bool:
    return not isinstance(column.values, Labels) and bool(np.isnan(np.asarray(column.values)).all())


def _named(heading: Heading, grid: Grid, form: Format, options: ReadOptions, lent: Mapping[str, Labels]) -> Reading:
    given, row_names = heading.given, heading.row_names
    corner = not given[0] and any(given)
    names = unique_names(given, row_names or (corner and ROW_NAMES in options.columns))
    typed = type_columns(grid, names, options, form)
    if corner and names[0] not in options.columns and (row_names or _counts_rows(typed[0])):
        names = unique_names(given, True)
        as_text = ReadOptions(missing=[], columns={names[0]: ColumnOptions(type="text")})
        typed[0] = type_columns(replace(grid, known={}), names[:1], as_text, form)[0]
        if not _counts_rows(typed[0]):
            raise FileError(
                f"The rows have one field more than the header on line {heading.line}, but their first fields "
                "repeat, so they are not row names. Name every column, and quote values that hold the delimiter."
            )
    kept = {name: one for name, own, one in zip(names, given, typed, strict=True) if own or not _is_empty(one)}
    if not kept:
        raise FileError("The file has no data rows: every cell is missing.")
    kept |= {name: TypedColumn(labels.type, labels) for name, labels in lent.items() if name in kept}
    return _assembled(kept, grid.lines, form, options)


def _skip_rows(reading: Reading, rows: Ints, reason: Reason, log: LineLog, above: int = 0) -> None:
    shown = reading.table.take(rows[:SHOWN_LINES], list(reading.table.types)[:20])
    texts = zip(*(shown.cells(name) for name in shown.types), strict=True)
    for line in reading.lines[rows].tolist():
        log.data -= 1
        log.skip(Record(line - above, 1, [label_of(cell) for cell in next(texts, ()) if cell is not None]), reason)


def _left_out(lines: Ints, options: ReadOptions) -> Ints:
    rows = np.flatnonzero(np.isin(lines, options.skip_lines)) if options.skip_lines else lines[:0]
    if len(rows) == len(lines):
        raise FileError("'skip_lines' leaves out every row. Put some back.")
    return rows


def interpret(heading: Heading, grid: Grid, form: Format, log: LineLog, options: ReadOptions, above: int) -> Reading:
    """Warnings count the lines `above` this piece of a file in their line numbers. The options' lines do not."""
    left_out, kept = _left_out(grid.lines, options), np.add(options.keep_lines, above)
    reading = _named(heading, grid := replace(grid, lines=grid.lines + above), form, options, {})
    # Among the rows that are to be left out, since a total includes them.
    tried = np.flatnonzero(~np.isin(grid.lines, kept)) if len(kept) else np.arange(len(grid.lines))
    totals, claims = (tried[rows] for rows in find_totals(reading.table.take(tried) if len(kept) else reading.table))
    dropped = np.concatenate([totals := np.setdiff1d(totals, left_out), left_out])
    doubts = kept_totals(reading.table, np.setdiff1d(claims, dropped), grid.lines)
    if len(dropped):
        _skip_rows(reading, totals, "total", log, above)
        _skip_rows(reading, left_out, "left-out", log, above)
        # Their labels may have made text of a column.
        reading = _named(heading, grid.without(dropped), form, options, group_labels(reading.table, totals, dropped))
    missing = MISSING if options.missing is None else options.missing
    form = reading.format.model_copy(update={"header_row": heading.line, "lines": log.lines(), "missing": missing})
    warnings = [*heading.doubts, *log.warnings(above), *doubts, *reading.warnings]
    return _without_faults(replace(reading, format=form, warnings=warnings), options)


def finish(columns: Mapping[str, TypedColumn], rows: int, form: Format, options: ReadOptions) -> Reading:
    """For a file that has a table and nothing else. Its rows count as its lines."""
    reading = _assembled(columns, 1 + np.arange(rows), form, options)
    if len(left_out := _left_out(reading.lines, options)):
        _skip_rows(reading, left_out, "left-out", log := LineLog(data=rows))
        table = reading.table.take(kept := np.delete(np.arange(rows), left_out))
        table = replace(table, labels={name: Labels.of(one.words()) for name, one in table.labels.items()}, origin=None)
        form = reading.format.model_copy(update={"lines": log.lines()})
        reading = Reading(table, form, log.warnings() + reading.warnings, reading.facts, 1 + kept)
    orders = {name: found["order"] for name, found in reading.facts.items() if "order" in found}
    return _without_faults(replace(reading, table=reading.table.ordered_as(orders)), options)


def _assembled(columns: Mapping[str, TypedColumn], lines: Ints, form: Format, options: ReadOptions) -> Reading:
    facts = {name: one.facts for name, one in columns.items() if one.facts}
    remarks = {name: found["remark"] for name, found in facts.items() if "remark" in found}
    parts = {name: (one.type, one.values) for name, one in columns.items()}
    used = Counter(one.convention for one in columns.values() if one.convention)
    conventions = {setting: choice for (setting, choice), _ in reversed(used.most_common())}
    update = {str(setting): getattr(options, setting) or conventions.get(setting) for setting in CHOICES}
    warnings = _brief([one.warning for one in columns.values() if one.warning])
    times = frozenset(name for name, found in facts.items() if "shown_as" in found)
    table = assemble(parts, len(lines), remarks, times)
    return Reading(table, form.model_copy(update=update), warnings, facts, lines)


def _without_faults(reading: Reading, options: ReadOptions) -> Reading:
    if not (found := list(blank_faults(reading.table, reading.lines, options))):
        return reading
    facts = {**reading.facts, **{name: {**own, **reading.facts.get(name, {})} for name, own, _ in found}}
    warnings = reading.warnings + _brief([warning for _, _, warning in found])
    # A new table, since the old one remembers its extent.
    return replace(reading, table=replace(reading.table), facts=facts, warnings=warnings)


def _brief(warnings: list[Notice]) -> list[Notice]:
    """The first few of each kind, and a count of the rest."""
    seen: Counter[Any] = Counter()
    brief = []
    for warning in warnings:
        seen[warning.code] += 1
        brief += [warning] if seen[warning.code] <= _WARNINGS_OF_A_KIND else []
    for code, count in seen.items():
        if (more := count - _WARNINGS_OF_A_KIND) > 0:
            brief.append(Notice(code=code, message=f"The same holds for {more:,} more columns."))
    return brief
