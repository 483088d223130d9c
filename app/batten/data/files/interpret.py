"""From a grid of text to a typed table. Columns are worked on in stacks, since a file may have 20,000."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from batten.arrays import Flags, Floats, Ints
from batten.data.files.columns import CHOICES, Setting, TextColumn, TypedColumn
from batten.data.files.faults import blank_faults
from batten.data.files.grid import ROW_NAMES, SHOWN_LINES, Grid, Heading, LineLog, unique_names
from batten.data.files.layout import Record
from batten.data.files.options import ColumnOptions, Format, ReadOptions, Reason
from batten.data.files.spelling import MISSING, Vocabulary, encode, is_missing
from batten.data.files.spelling.months import may_be_months
from batten.data.files.totals.search import find_totals, kept_totals
from batten.data.table import Labels, Table, assemble, label_of
from batten.errors import FileError, Notice, UnknownColumnError, hint, quoted
from batten.threads import spread

_STACK_CELLS = 1_000_000
_WARNINGS_OF_A_KIND = 10
_DEFAULTS = ColumnOptions()


@dataclass(frozen=True)
class Reading:
    """`facts` are further fields of each column's description, by name. `lines` are where the rows start."""

    table: Table
    format: Format
    warnings: list[Notice]
    facts: Mapping[str, Mapping[str, Any]]
    lines: Ints


@np.errstate(all="ignore")
def shows_point(values: Floats) -> Flags:
    """For each row of numbers written with a point: whether one has decimals that could not be a group of thousands.
    Months such as 01.2021 show nothing."""
    size = np.abs(values[:, :2000])
    fraction = np.isfinite(size) & (size % 1 != 0)
    shown = (fraction & ((size < 1) | (size > 1000) | (np.round(size, 3) != size))).any(axis=1)
    return np.asarray(shown & ~may_be_months(values))


def _examine(
    grid: Grid, stack: Sequence[int], names: Sequence[str], options: ReadOptions, unit: str
) -> list[TypedColumn | TextColumn]:
    """Columns of plain numbers are settled by one cast. The rest share a vocabulary."""
    cells, shape = grid.cells(stack), (len(stack), len(grid.lines))
    values = cells.cast(pl.Float64, strict=False).to_numpy(writable=True).reshape(shape)
    odd = np.flatnonzero(~(np.abs(values) < 2**53))
    unread = np.zeros(values.size, bool)
    unread[odd] = ~is_missing(cells.gather(odd).str.strip_chars(), None).to_numpy()
    point = shows_point(values)
    whole = np.asarray(~cells.str.contains(".", literal=True).to_numpy().reshape(shape).any(axis=1))
    plain = ~unread.reshape(shape).any(axis=1) & (whole | (point & (options.decimal != ",")))
    plain &= [options.missing is None and names[j] not in options.columns for j in stack]
    found: dict[int, TypedColumn | TextColumn] = {
        i: TypedColumn("number", values[i], convention=("decimal", ".") if point[i] and not whole[i] else None)
        for i in np.flatnonzero(plain).tolist()
    }
    if rest := np.flatnonzero(~plain).tolist():
        distinct, codes = encode(cells if len(rest) == len(stack) else grid.cells([stack[i] for i in rest]))
        words = Vocabulary(distinct, options.missing)
        for i, own in zip(rest, codes.reshape(len(rest), -1), strict=True):
            name = names[stack[i]]
            column = TextColumn(name, words, own, options.columns.get(name, _DEFAULTS), grid.lines, unit)
            found[i] = column.as_labels(column.options.type) if name in grid.labels or not column.setting else column
    return [found[i] for i in range(len(stack))]


def _inferred(columns: Sequence[TypedColumn | TextColumn], setting: Setting, delimiter: str | None) -> str | None:
    """The convention that the file's columns show, if they agree."""
    shown = {one.convention[1] if one.convention else None for one in columns if isinstance(one, TypedColumn)}
    texts = [one for one in columns if isinstance(one, TextColumn) and one.setting == setting]
    shown |= {one.evidence for one in texts}
    # Between commas or aligned spaces, as programs write them, a point is a decimal point.
    if delimiter in (",", " ") and any(one.only_points for one in texts):
        shown.add(".")
    shown &= set(CHOICES[setting])
    # Whoever writes 01.2021 between semicolons has a decimal comma.
    if not shown and (setting, delimiter) == ("decimal", ";"):
        shown = {"," for one in columns if isinstance(one, TextColumn) and one.form == "month"}
    return shown.pop() if len(shown) == 1 else None


def type_columns(grid: Grid, names: Sequence[str], options: ReadOptions, form: Format) -> list[TypedColumn]:
    for name in options.columns.keys() - set(names):
        raise UnknownColumnError(f"'columns' names {quoted(name)}, which the file lacks. {hint(name, names)}")
    positions = [j for j in range(len(names)) if j not in grid.known]
    size, unit = max(_STACK_CELLS // len(grid.lines), 1), "line" if form.kind == "text" else "row"
    stacks = [positions[first : first + size] for first in range(0, len(positions), size)]
    examined = spread(lambda stack: _examine(grid, stack, names, options, unit), stacks)
    found = dict(zip(positions, (one for stack in examined for one in stack), strict=True))
    columns = [grid.known.get(j) or found[j] for j in range(len(names))]
    inferred = {setting: _inferred(columns, setting, form.delimiter) for setting in CHOICES}
    given = {setting: getattr(options, setting) for setting in CHOICES}
    return [one if isinstance(one, TypedColumn) else one.typed(given, inferred) for one in columns]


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


def _named(heading: Heading, grid: Grid, form: Format, options: ReadOptions) -> Reading:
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
    reading = _named(heading, grid := replace(grid, lines=grid.lines + above), form, options)
    # With the rows that are to be left out, since a total includes them.
    totals, claimed = find_totals(reading.table)
    totals = np.setdiff1d(totals[~np.isin(grid.lines[totals], kept)], left_out)
    claimed[dropped := np.concatenate([totals, left_out])] = False
    claims = np.flatnonzero(claimed)
    doubts = kept_totals(reading.table, claims[~np.isin(grid.lines[claims], kept)], grid.lines)
    if len(dropped):
        _skip_rows(reading, totals, "total", log, above)
        _skip_rows(reading, left_out, "left-out", log, above)
        # Their labels may have made text of a column.
        reading = _named(heading, grid.without(dropped), form, options)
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
    return _without_faults(reading, options)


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
