"""What each distinct cell of a file could be."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.data.files.spelling.dates import LABEL, DateReadings, read_moments
from batten.data.files.spelling.missing import is_missing
from batten.data.files.spelling.months import read_months
from batten.data.files.spelling.numbers import EXACT, NumberReadings, read_numbers
from batten.data.files.spelling.times import TimeReadings, read_times
from batten.data.table import Labels


class Vocabulary:
    """Distinct cells, each examined once however often it occurs."""

    def __init__(self, cells: pl.Series, missing: Sequence[str] | None) -> None:
        self.cells, self.words, self._spellings = cells, cells.str.strip_chars(), missing

    @cached_property
    def missing(self) -> Flags:
        """A spelling that is a number, such as -999, also stands for -999.0."""
        missing: Flags = is_missing(self.words, self._spellings).to_numpy()
        if self._spellings:
            codes = read_numbers(pl.Series([spelling.strip() for spelling in self._spellings])).readings
            readings = self.numbers.readings
            missing = missing | (self.is_number & (np.isin(readings, codes) | np.isnan(readings)).all(axis=0))
        return missing

    @cached_property
    def numbers(self) -> NumberReadings:
        return read_numbers(self.words)

    @cached_property
    def is_number(self) -> Flags:
        return np.asarray(~np.isnan(self.numbers.readings).all(axis=0))

    @cached_property
    def moments(self) -> DateReadings:
        return read_moments(self.words.set(pl.Series(self.is_number), ""))

    @cached_property
    def currencies(self) -> Ints:
        """A number for each currency sign, and -1 for none."""
        return Labels.of(self.numbers.currency).codes.astype(np.int64)

    @cached_property
    def months(self) -> Floats:
        return read_months(self.words)

    @cached_property
    def times(self) -> TimeReadings:
        return read_times(self.words)

    @cached_property
    def is_moment(self) -> Flags:
        return np.asarray(~np.isnan(self.moments.readings).all(axis=0))

    @cached_property
    def is_time(self) -> Flags:
        return ~np.isnan(self.times.seconds)

    @cached_property
    def is_date(self) -> Flags:
        """A date or a time, as far as a cell can tell without its column."""
        return np.asarray((self.is_moment & (self.moments.doubts < LABEL)) | self.is_time)

    @cached_property
    def labels(self) -> list[str]:
        words = self.words.str.strip_prefix(EXACT).str.replace_all("\r\n?", "\n").str.replace_all("\xa0", " ")
        return words.str.normalize("NFC").to_list()


def dates_over_numbers(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Whether a row names columns by dates or times: it has no number, and they stand over numbers."""
    width = min(len(upper), len(lower))
    words = Vocabulary(pl.Series([*upper[:width], *lower[:width]], dtype=pl.String), None)
    (number, number_below), (date, date_below) = words.is_number.reshape(2, -1), words.is_date.reshape(2, -1)
    return bool((date & number_below).any() and not number.any() and not (date & date_below).any())
