"""Which of a file's first rows names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from batten.arrays import Flags
from batten.data.files.options import FileOptions
from batten.data.files.shape.cells import ABSENT, BLANK, VALUE, WORD, Record, gaps, is_unit, kinds_of
from batten.data.files.spelling import EXACT, dates_over_numbers

# The rules look at no more columns than this.
_COLUMNS = 100

_LINKS = {"by", "of", "at", "from", "the", "for", "with", "and", "von", "vom", "der", "und", "par", "por"}
_YEAR = re.compile(rf"{EXACT}?(1[89]|2[01])\d\d(-\d\d(-\d\d)?)?")


class Head:
    """The first rows that are not blank, and what their cells hold."""

    def __init__(self, rows: Sequence[Record], options: FileOptions) -> None:
        self.rows, self.spaced = rows, options.delimiter == " "
        self.kinds = kinds = kinds_of(rows, min(max(len(row.cells) for row in rows), _COLUMNS), options)
        self.filled, values = (kinds != BLANK).sum(axis=1), (kinds == VALUE).sum(axis=1)
        # The later rows that hold values show what a row of data looks like.
        choices = (np.flatnonzero(test) for test in ((values > 0) & (self.filled > 1), values > 0, self.filled > 1))
        typical = next((choice for choice in choices if len(choice)), np.arange(len(rows)))
        self.width = Counter(len(rows[i].cells) for i in typical[::-1].tolist()).most_common(1)[0][0]
        self.later = typical[len(typical) // 3 :]
        later, self.after_gap = kinds[self.later], gaps(rows)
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
        return bool(self.filled[i] + corner >= min(self.used, max(2, self.used // 2))) and not self.comment(i)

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

    def comment(self, i: int) -> bool:
        """Whether it starts with # and, without that, is a phrase or has not one word for each column."""
        first, *rest = self.rows[i].cells
        numbers = [row.cells[0] for row in self.rows[i + 1 : i + 3]] == ["1", "2"]
        words = len(rest) + (first != "#" or not self.spaced or (numbers and len(rest) < self.width))
        return first.startswith("#") and (words != self.width or (self.spaced and not _LINKS.isdisjoint(rest)))

    def units(self, i: int) -> bool:
        if i >= len(self.rows) or self.values[i]:
            return False
        if self.spaced and not self.fits(i):
            # Its cells cannot be matched with the columns.
            return len(self.rows[i].cells) <= 2 * sum(map(is_unit, self.rows[i].cells))
        if not "".join(self.rows[i].cells).strip("-–— "):
            return True
        cells = (cell for cell, valued in zip(self.rows[i].cells, self.valued, strict=False) if valued and cell.strip())
        return 0 < int(self.words[i]) <= 2 * sum(map(is_unit, cells))

    def numbered(self, i: int) -> bool:
        """Whether a row that holds values names the columns: by years or wavelengths, or as 0, 1, 2."""
        kinds = self.kinds[i]
        corner = kinds[0] == WORD and self.valued[0]
        corner |= kinds[0] == BLANK and BLANK not in kinds[1 : self.width] and BLANK not in self.kinds[i + 1 :, 0]
        corner |= any(dates_over_numbers(self.rows[i].cells[:_COLUMNS], row.cells) for row in self.rows[i + 1 : i + 2])
        return self.full(i) and bool(corner or (self.counts(i) and not self._goes_on(i)))

    def _goes_on(self, i: int) -> bool:
        """Whether the rows below have values like its own, as when each starts with a year."""
        below = self.rows[i + 1 : i + 4]
        years = (
            all(_YEAR.fullmatch(cell.strip()) for row in (self.rows[i], *below) for cell in row.cells[j : j + 1])
            for j in np.flatnonzero(self.valued).tolist()
        )
        return bool(below) and (self.counts(i + 1) or any(years))

    def counts(self, i: int) -> bool:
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
        if self.after_gap[lower] or not fits or self.filled[upper] < self.filled[lower]:
            return False
        comments = all(self.rows[i].cells[0].startswith("#") for i in (upper, lower))
        if self.units(lower) or (comments and self._has_units(lower)):
            return True
        if self.filled[lower] < min(self.filled[upper], self.used):
            return True
        # A title may well have one comma, or as many words as there are columns.
        prose = self.spaced or self.rows[upper].cells[0].startswith("#") or self.used == self.valued.sum() <= 2
        return not prose and not self._names_better(lower)

    def _has_units(self, i: int) -> bool:
        return any(len(cell.strip()) > 1 and is_unit(cell) for cell in self.rows[i].cells)

    def _names_better(self, lower: int) -> bool:
        """Whether its words all differ, are no units or descriptions of those above, and could be no row of data."""
        cells, upper = ([cell.strip() for cell in self.rows[i].cells if cell.strip()] for i in (lower, lower - 1))
        if len(set(cells)) < len(cells) or self._has_units(lower):
            return False
        wordy = len(" ".join(cells).split()) > len(" ".join(upper).split()) + 1.5 * len(cells)
        no_data = self.words[lower] > 1 or (len(cells) > 2 and self._over_codes(lower))
        return not wordy and ABSENT not in self.kinds[lower] and no_data

    def _over_codes(self, i: int) -> bool:
        """Whether it has a word over a column of labels that all have digits, or all recur."""
        # The very last row may be a total.
        for j in np.flatnonzero(~self.valued & (self.kinds[i] == WORD)).tolist():
            own, labels = (
                self.rows[i].cells[j],
                Counter("".join(self.rows[k].cells[j : j + 1]) for k in self.later[:-1]),
            )
            coded = all(re.search(r"\d", label) for label in labels) and not re.search(r"\d", own)
            if labels and own not in labels and (coded or min(labels.values()) > 1):
                return True
        return False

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
            if (self.kinds[i - 1, :2] == VALUE).all() and i > first + 1:
                break
            if self.after_gap[i] and self.names(i) and all(self.rows[i].cells != row.cells for row in self.rows[:i]):
                return i
        named = [i for i in range(first) if self.names(i)]
        while len(named) > 1 and named[-1] == named[-2] + 1 and self._under_names(named[-1]):
            named.pop()
        enough = min(self.used - 1, 0.75 * self.used)
        if named and self.filled[named[-1]] >= enough and not self.after_gap[named[-1] + 1]:
            return named[-1]
        for i in range(named[-1] + 1 if named else 0, first + 1):
            if (self.numbered(i) or (not named and self.full(i) and self.words[i])) and (self.fits(i) or not named):
                return i
        return named[-1] if named else None
