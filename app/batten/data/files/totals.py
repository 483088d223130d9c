"""Rows of totals that only the typed table gives away."""

import re
from dataclasses import replace

import numpy as np

from batten.arrays import Ints
from batten.data.table import Labels, Table
from batten.errors import Notice, quoted

_TOTAL = re.compile(r"(sub ?|grand )?totals?\b.*|.* (sub)?total", re.I)


def ends_in_sums(table: Table) -> bool:
    """Whether the last row only repeats what each column adds up to, under no label or one such as "All"."""
    last = table.block[:, -1]
    first, given = next(iter(table.types)), ~np.isnan(last)
    said = [column.levels[column.codes[-1]] for column in table.labels.values() if column.codes[-1] >= 0]
    unlabelled = table.missing_count(first) == 1 and table.missing([first])[-1] and not said
    labelled = len(said) == 1 and (said[0].casefold() == "all" or _TOTAL.fullmatch(said[0]))
    if table.rows < 4 or not (unlabelled or labelled) or not last[given].any():
        return False
    with np.errstate(all="ignore"):
        return np.allclose(np.nansum(table.block[given, :-1], axis=1), last[given], rtol=1e-6, atol=0)


def without_last_row(table: Table) -> Table:
    shorter = table.take(np.arange(table.rows - 1))
    return replace(shorter, labels={name: Labels.of(column.words()) for name, column in shorter.labels.items()})


def kept_totals(table: Table, lines: Ints) -> list[Notice]:
    """A few rows within the table that call themselves totals may be subtotals, or may be data."""
    for name, column in list(table.labels.items())[:3]:
        codes = [
            code for code, level in enumerate(column.levels) if "total" in level.lower() and _TOTAL.fullmatch(level)
        ]
        rows = np.flatnonzero(np.isin(column.codes, codes))
        if 0 < 2 * len(rows) < table.rows:
            more = f" and {len(rows) - 1:,} more like it" if len(rows) > 1 else ""
            message = (
                f"Column {quoted(name)} has {quoted(column.levels[column.codes[rows[0]]])} on line {lines[rows[0]]}"
                f"{more}, kept as data. If those rows add up others, remove them from the file before fitting."
            )
            return [Notice(code="totals-kept", message=message)]
    return []
