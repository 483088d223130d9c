"""The lines at a file's end that could be no rows of its table. Totals that could be are known by their sums."""

import re
from collections.abc import Sequence

import numpy as np

from batten.arrays import Ints
from batten.data.files.options import ReadOptions, Reason
from batten.data.files.shape.cells import BLANK, VALUE, WORD, Record, gaps, kinds_of
from batten.data.files.shape.layout import Layout

_SUMMARY = re.compile(
    r"((grand |sub ?)?totals?|sum|mean|average|avg|median|min|max|count|sd|std|stdev)\b.*|totale?s?|summe|gesamt", re.I
)
_CREDIT = re.compile(r"(sources?|notes?|quelle|fuente|fonte|bron) ?:.*|(©|copyright |# ).*", re.I | re.S)
_SENTENCE = re.compile(r"[*†#(].*|.*: .*|\S+( +\S+){3,}", re.S)


def _reason(row: Record, kinds: Ints, apart: bool, layout: Layout) -> Reason | None:
    """`apart` is whether a blank line parts it from the table."""
    first, filled = int(np.argmax(kinds != BLANK)), int((kinds != BLANK).sum())
    if kinds[first] != WORD:
        return None
    text, misplaced = row.cells[first].strip(), bool(layout.valued[first])
    if any(other.cells[first : first + 1] == [row.cells[first]] for other in layout.body if other.line < row.line):
        return None
    uneven, values = len(row.cells) != layout.width, int((kinds == VALUE).sum())
    if (misplaced or uneven) and values and _SUMMARY.fullmatch(text):
        return "total"
    labels = (other.cells[first] for other in layout.body[:-1][:20] if len(other.cells) == layout.width)
    terse = misplaced or not any(map(_SENTENCE.fullmatch, labels))
    wordy = terse and bool(_SENTENCE.fullmatch(text))
    sparse = filled == 1 < layout.width or 2 * filled <= len(layout.valued) - 1
    if values:
        noted = (
            (values == 1 and terse and _CREDIT.fullmatch(text))
            or (uneven and wordy)
            or (apart and (misplaced and sparse))
        )
        words = filled > 2 * values if uneven else layout.valued.all() and filled > 3 * values
        return "note" if noted or (misplaced and words) else None
    if filled == 1 < layout.width:
        return "note" if misplaced or uneven or apart or wordy else None
    return "note" if (misplaced and (apart or wordy)) or (uneven and (misplaced or apart or wordy)) else None


def trailing(rows: Sequence[Record], layout: Layout, options: ReadOptions) -> dict[int, Reason]:
    """Of a file's last rows, the lines to skip."""
    kinds, parted = kinds_of(rows, len(layout.valued), options), np.flatnonzero(gaps(rows))
    found: dict[int, Reason] = {}
    for i in reversed(range(len(rows))):
        if (reason := _reason(rows[i], kinds[i], bool(len(parted)) and i >= parted[0], layout)) is None:
            break
        found[rows[i].line] = reason
    return {line: reason for line, reason in found.items() if line not in options.keep_lines}
