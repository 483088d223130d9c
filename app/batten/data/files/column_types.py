"""The types of a grid's columns. They are worked on in stacks, since a file may have 20,000."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from batten.arrays import Flags, Floats
from batten.data.files.columns import CHOICES, Setting, TextColumn, TypedColumn
from batten.data.files.options import ColumnOptions, Format, ReadOptions
from batten.data.files.shape.grid import Grid
from batten.data.files.spelling import Vocabulary, encode, is_missing
from batten.data.files.spelling.months import may_be_months
from batten.errors import UnknownColumnError, hint, quoted
from batten.threads import spread

_STACK_CELLS = 1_000_000
_DEFAULTS = ColumnOptions()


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
