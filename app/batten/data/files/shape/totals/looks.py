"""How far each row's labels set it apart from the rows of data. The less they do, the surer its sums must be."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from batten.arrays import Ints
from batten.data.files.shape.cells import NO_VALUE
from batten.data.table import Labels, Table

Looks = NDArray[np.int8]
DATA, UNLABELLED, OWN_LABEL, ODD, SAYS_SO = range(5)
# These words only lower the bar.
_TOTAL_WORDS = (
    r"(?i)^(all|(grand|overall) .*|sum|summe|suma|average|mean|(ins)?gesamt\w*|итого|всего|razem|合計|合计|总计|합계)"
    r"( ?\(.*\))? ?:?$|\b(sub-?)?tota+l\w?\b"
)
_COLUMNS, _MOST_LEVELS = 5, 100_000


def _of_levels(column: Labels) -> Ints:
    """Where most labels are codes of one shape, such as A-17 or Plot 4, so is every row of data."""
    if not 0 < len(column.levels) <= _MOST_LEVELS:
        return np.full(len(column.levels), OWN_LABEL)
    words = pl.Series(column.levels, dtype=pl.String)
    shapes = Labels.of(words.str.replace_all(r"[-+]?\d[\d.,]*", " 9 ").str.replace_all(r"\b[A-Za-z]\b", "9"))
    counts = np.bincount(column.codes + 1, minlength=len(words) + 1)[1:]
    usual = int(np.argmax(shares := np.bincount(shapes.codes, counts) / counts.sum()))
    absent, worded = (words.str.contains(form).to_numpy() for form in (f"(?i)^({NO_VALUE})$", r"\p{L}{2}|[Σ∑计計]"))
    coded = shares[usual] >= 0.4 and "9" in shapes.levels[usual]
    found = np.where(absent | (shapes.codes == usual), DATA, np.where(worded, ODD, OWN_LABEL)) if coded else OWN_LABEL
    says_so = words.str.contains(_TOTAL_WORDS).to_numpy()
    return np.where(says_so & (counts @ says_so <= counts.sum() / 2), SAYS_SO, found)


def _of_column(table: Table, name: str) -> Looks:
    """A blank is odd where blanks are few. A label that the next row has too is that of a group."""
    blank = ODD if 2 * table.missing_count(name) < table.rows else DATA
    if (column := table.labels.get(name)) is None:
        return table.missing([name]) * np.int8(blank)
    found = np.append(_of_levels(column), blank).astype(np.int8)[column.codes]
    same = (column.codes[1:] == column.codes[:-1]) & (column.codes[1:] >= 0) & (found[1:] < SAYS_SO)
    found[np.append(same, False) | np.append(False, same)] = DATA
    return np.asarray(found)


def looks_of(table: Table) -> Looks:
    """By the first column, and the first few of labels or dates."""
    first = next(iter(table.types))
    names = [name for name, kind in table.types.items() if kind != "number"][:_COLUMNS]
    found = np.full(table.rows, DATA if names else UNLABELLED, np.int8)
    for name in {*names, *[first] * bool(table.missing_count(first))}:
        np.maximum(found, _of_column(table, name), out=found)
    return found


def cycle_lengths(table: Table) -> set[int]:
    """Of the columns that go through all their labels in one order, at least three times."""
    found = set()
    for column in list(table.labels.values())[:_COLUMNS]:
        codes, length = column.codes, len(column.levels)
        if 2 < length <= len(codes) / 3 and not len(codes) % length and (codes[length:] == codes[:-length]).all():
            found.add(length)
    return found


def group_labels(table: Table, totals: Ints, dropped: Ints) -> dict[str, Labels]:
    """For the rows that stay: the columns in which only their subtotals name them."""
    rows, found = np.delete(np.arange(table.rows), dropped), {}
    for name, column in table.labels.items() if len(totals) > 1 else ():
        named = totals[column.codes[totals] >= 0]
        if len(named) > 1 and (column.codes[rows] < 0).all():
            places = named.searchsorted(rows) - int(named[0] < rows[0])
            found[name] = Labels.of(Labels(np.append(column.codes[named], -1)[places], column.levels).words())
    return found
