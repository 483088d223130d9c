"""Where the table sits among a file's lines: its header, what lies above it, and what trails it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from batten.arrays import Flags, Ints
from batten.data.files.options import FileOptions, Reason
from batten.data.files.spelling import EXACT, Vocabulary, dates_over_numbers, encode
from batten.errors import FileError

BLANK, ABSENT, VALUE, WORD = range(4)
# The rules look at no more columns than this.
_COLUMNS = 100

_NO_VALUE = re.compile(
    r"[<>≤≥~]=? ?([^\w\s]{0,2}\d.*|[a-z.]{2,5}|(det|lim).*)|[-–—?.*]+|#[A-Z/0]+[!?]|-?inf(inity)?|n\.? ?[adc]\.?"
    r"|b\.?[dq]\.?l\.?|lo[dq]|missing|unknown|pending|tbd",
    re.I,
)
_BASE_UNIT = (
    r"(?:[pnµμumcdhkMGT]?(?:m|g|s|l|L|A|V|W|Wh|J|N|Pa|Hz|K|mol|M|bar|Ω|eV|B|Gy|Sv|IU|U|S|cal|t)"
    r"|[°º] ?[CF]?|deg(?:rees| ?[CF])?|C|%|‰"
    r"|pp[mbt]|min|h|hrs?|d|yrs?|ha|rpm|bpm|mph|psi|atm|mmHg|dB|rad|ft|in|lbs?|oz|mi|a\.u\.|AU|USD|EUR|GBP|CHF|[$€£]|1"
    r"|(?:milli|micro|kilo|centi)?(?:sec(?:ond)?s?|minutes|hours|days|weeks|months|years|met(?:er|re)s|grams|lit(?:er|re)s"
    r"|volts|amps|watts)|tonnes|percent|counts?|units?|dollars|euros|persons|people|thousands|millions)(?:\^?-?[123]|[²³]|⁻[¹²³])?"
)
_UNIT = re.compile(
    rf"\(.*\)|\[.*\]|(?:in )?{_BASE_UNIT}(?:(?: ?[/·*] ?| per | ){_BASE_UNIT})*|(?i:[ymd]{{2,4}}[-/.][ymd/.-]+|hh:mm.*)"
)
_TOTAL = re.compile(
    r"((grand |overall )?totals?|totale?s?|totaal|sum|summe|gesamt|gesamtergebnis|insgesamt"
    r"|итого|всего|razem|suma|合計|合计|总计|합계)"
    r"( ?\(.*\))? ?:?",
    re.I,
)
_SUMMARY = re.compile(r"(grand |sub ?)?totals?\b.*|(sum|mean|average|avg|median|min|max|count|sd|std|stdev)\b.*", re.I)
_NOTE = re.compile(
    r"(sources?|notes?) ?:.*|(generated|exported|downloaded) (on|by|at|from) .*|(©|copyright |# ).*", re.I | re.S
)


class Record(NamedTuple):
    """One row as the file has it. It starts on `line` and takes up `span` lines."""

    line: int
    span: int
    cells: list[str]


def _is_total(row: Record) -> bool:
    return bool(_TOTAL.fullmatch(next(filter(None, map(str.strip, row.cells)), "")))


def kinds_of(rows: Sequence[Record], width: int, options: FileOptions) -> Ints:
    """What each cell holds. ABSENT is any way of saying that there is no value, such as NA or <0.5."""
    cells = [row.cells[j] if j < len(row.cells) else "" for row in rows for j in range(width)]
    distinct, codes = encode(pl.Series(cells, dtype=pl.String))
    words = Vocabulary(distinct, options.missing)
    kinds = np.where(words.missing, ABSENT, np.where(words.is_number | words.is_date, VALUE, WORD))
    for i in np.flatnonzero(kinds == WORD).tolist():
        kinds[i] = ABSENT if _NO_VALUE.fullmatch(words.labels[i]) else WORD
    kinds[(words.words == "").to_numpy()] = BLANK
    return np.asarray(kinds[codes].reshape(len(rows), width))


@dataclass(frozen=True)
class Layout:
    """`above` pairs the rows before the data, the header aside, with why each is skipped; `start` counts them all.
    `width` is the usual number of fields in a row, and `valued` marks the columns that hold numbers or dates."""

    header: Record | None
    above: list[tuple[Record, Reason]]
    start: int
    width: int
    valued: Flags
    head: Sequence[Record]

    def trailing(self, rows: Sequence[Record], options: FileOptions) -> list[Reason]:
        """The reasons to skip the last so many of a file's final rows, last first."""
        reasons: list[Reason] = []
        for row, kinds in zip(reversed(rows), kinds_of(rows, len(self.valued), options)[::-1], strict=True):
            first = int(np.argmax(kinds != BLANK))
            if kinds[first] != WORD:
                break
            text, misplaced = row.cells[first].strip(), bool(self.valued[first])
            others = (other for other in self.head[self.start :] if other != row)
            recurs = any(other.cells[first : first + 1] == [row.cells[first]] for other in others)
            if not recurs and (_is_total(row) or (misplaced and _SUMMARY.fullmatch(text))):
                reasons.append("total")
            elif _NOTE.fullmatch(text) or (VALUE not in kinds and (misplaced or len(row.cells) == 1 < self.width)):
                reasons.append("note")
            else:
                break
        return reasons


class _Head:
    """The first rows that are not blank, and what their cells hold."""

    def __init__(self, rows: Sequence[Record], options: FileOptions) -> None:
        self.rows, self.spaced = rows, options.delimiter == " "
        self.kinds = kinds = kinds_of(rows, min(max(len(row.cells) for row in rows), _COLUMNS), options)
        self.filled, values = (kinds != BLANK).sum(axis=1), (kinds == VALUE).sum(axis=1)
        # The later rows that hold values show what a row of data looks like.
        choices = (np.flatnonzero(test) for test in ((values > 0) & (self.filled > 1), values > 0, self.filled > 1))
        typical = next((choice for choice in choices if len(choice)), np.arange(len(rows)))
        self.width = Counter(len(rows[i].cells) for i in typical[::-1].tolist()).most_common(1)[0][0]
        later = kinds[typical[len(typical) // 3 : -1 if len(typical) > 1 and _is_total(rows[typical[-1]]) else None]]
        values_below, words_below = (later == VALUE).sum(axis=0), (later == WORD).sum(axis=0)
        self.valued: Flags = (values_below > 0) & (values_below >= words_below)
        self.used = max(int((later != BLANK).any(axis=0).sum()), 1)
        self.values, self.words = ((kinds[:, self.valued] == kind).sum(axis=1) for kind in (VALUE, WORD))
        solid = (2 * self.values > self.valued.sum()) & (2 * self.filled > self.used)
        solid &= [self.fits(i) for i in range(len(rows))]
        self.first_data = int(np.argmax(solid)) if solid.any() else int(typical[0])

    def full(self, i: int) -> bool:
        """Whether the row spans enough of the table to name it. The corner over row names may be blank."""
        corner = self.kinds[i, 0] == BLANK
        return bool(self.filled[i] + corner >= min(self.used, max(2, self.used // 2)))

    def names(self, i: int) -> bool:
        """Words where the data has values, and nothing that the data repeats."""
        cells, below = self.rows[i].cells[:_COLUMNS], self.rows[i + 1 :]
        repeated = (
            cell.strip() and any(row.cells[j : j + 1] == [cell] for row in below if row.cells != self.rows[i].cells)
            for j, cell in enumerate(cells)
        )
        worded = self.full(i) and self.words[i] > 0 and self.values[i] == 0
        return bool(worded and not (self.fits(i) and self._follows_names(i) and any(repeated)))

    def _follows_names(self, i: int) -> bool:
        return i > 0 and self.words[i - 1] > 0 and self.filled[i - 1] >= self.filled[i]

    def fits(self, i: int) -> bool:
        return len(self.rows[i].cells) == self.width

    def after_gap(self, i: int) -> bool:
        return i > 0 and self.rows[i].line > self.rows[i - 1].line + self.rows[i - 1].span

    def units(self, i: int) -> bool:
        if i >= len(self.rows) or self.values[i]:
            return False
        if not "".join(self.rows[i].cells).strip("-–— "):
            return True
        cells = (cell.strip() for cell, valued in zip(self.rows[i].cells, self.valued, strict=False) if valued)
        return 0 < int(self.words[i]) <= 2 * sum(len(cell) < 60 and bool(_UNIT.fullmatch(cell)) for cell in cells)

    def numbered(self, i: int) -> bool:
        """Whether a row that holds values names the columns: by years or wavelengths, or as 0, 1, 2."""
        kinds = self.kinds[i]
        corner = kinds[0] == WORD and self.valued[0]
        corner |= kinds[0] == BLANK and BLANK not in kinds[1 : self.width] and BLANK not in self.kinds[i + 1 :, 0]
        corner |= any(dates_over_numbers(self.rows[i].cells[:_COLUMNS], row.cells) for row in self.rows[i + 1 : i + 2])
        return self.full(i) and bool(
            corner or (self._counts(i) and not (i + 1 < len(self.rows) and self._counts(i + 1)))
        )

    def _counts(self, i: int) -> bool:
        pairs = zip(self.rows[i].cells, self.kinds[i], strict=False)
        cells = [cell.strip().lstrip(EXACT) for cell, kind in pairs if kind == VALUE]
        if len(cells) >= 3 and all(re.fullmatch(r"\d{4}-\d\d(-\d\d)?", cell) for cell in cells):
            return cells == sorted(set(cells))
        if len(cells) < 2 or not all(cell.isascii() and cell.isdigit() and len(cell) < 5 for cell in cells):
            return False
        numbers = [int(cell) for cell in cells]
        years = all(1800 < a < b < 2200 for a, b in pairwise(numbers))
        fractions = any("." in cell for row in self.rows[i + 1 : i + 3] for cell in row.cells)
        return years or (len(numbers) >= 3 and numbers == list(range(len(numbers))) and fractions)

    def _under_names(self, lower: int) -> bool:
        """Of two rows of words, whether the upper one is the header, and not a title that happens to be as wide."""
        upper = lower - 1
        fits = self.width - 1 <= len(self.rows[upper].cells) <= self.width + 1
        if self.after_gap(lower) or not fits or self.filled[upper] < self.filled[lower]:
            return False
        if self.units(lower) or self.filled[lower] < min(self.filled[upper], self.used):
            return True
        # A title may well have one comma, or as many words as there are columns.
        prose = self.spaced or self.rows[upper].cells[0].startswith("#") or self.used == self.valued.sum() <= 2
        return not prose

    def described(self, i: int) -> bool:
        """Whether a row under the header says more about the columns, and is no row of data."""
        wordy = i < self.first_data and self.words[i] >= 2 and not self.values[i]
        return self.units(i) or bool(wordy and ABSENT not in self.kinds[i] and self.names(i))

    def header(self) -> int | None:
        if not self.valued.any():
            return next((i for i in range(len(self.rows)) if self.full(i)), 0)
        first = self.first_data
        # Lines such as "Samples,12" pass for data, but a blank line and a header below them show what they are.
        for i in range(first + 1, min(len(self.rows) // 2 + 1, 40)):
            if (self.kinds[i - 1, :2] == VALUE).all():
                break
            if self.after_gap(i) and self.names(i) and all(self.rows[i].cells != row.cells for row in self.rows[:i]):
                return i
        named = [i for i in range(first) if self.names(i)]
        while len(named) > 1 and named[-1] == named[-2] + 1 and self._under_names(named[-1]):
            named.pop()
        enough = min(self.used - 1, 0.75 * self.used)
        if named and self.filled[named[-1]] >= enough and not self.after_gap(named[-1] + 1):
            return named[-1]
        for i in range(named[-1] + 1 if named else 0, first + 1):
            if (self.numbered(i) or (not named and self.full(i) and self.words[i])) and (self.fits(i) or not named):
                return i
        return named[-1] if named else None


def find_layout(rows: Sequence[Record], options: FileOptions) -> Layout:
    """`rows` are the first that are not blank. They reach past `options.header_row`, if the file does."""
    place = None
    if options.header_row:
        place = next((i for i, row in enumerate(rows) if row.line == options.header_row), None)
        if place is None:
            raise FileError(f"'header_row' is {options.header_row}, but no names start on line {options.header_row}.")
    skip = place or 0
    head = _Head(rows[skip:], options)
    if options.header_row is None:
        place = head.header()
    if place is None:
        # With no header, the data starts at the first row of its shape that is more than a lone word.
        lone = (head.filled == 1) & (head.kinds == WORD).any(axis=1) & (head.used > 1)
        start = next((i for i in range(head.first_data) if head.fits(i) and not lone[i]), head.first_data)
        return Layout(None, [(row, "title") for row in rows[:start]], start, head.width, head.valued, rows)
    above: list[tuple[Record, Reason]] = [(row, "title") for row in rows[:place]]
    while head.described(len(above) + 1 - skip):
        above.append((rows[len(above) + 1], "units"))
    return Layout(rows[place], above, len(above) + 1, head.width, head.valued, rows)
