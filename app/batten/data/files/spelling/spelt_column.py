"""Whether a column holds numbers, dates or times, judged on all of its rows, and what its cells then read as."""

from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.data.files.spelling import lookalikes
from batten.data.files.spelling.dates import DAY, VERSION, DateReadings, read_moments
from batten.data.files.spelling.months import month_starts, read_months
from batten.data.files.spelling.numbers import EXACT
from batten.data.files.spelling.times import TimeReadings, read_wrapped
from batten.data.files.spelling.vocabulary import Vocabulary
from batten.data.table import ColumnType

# Months are those spelt as decimals.
Form = Literal["number", "time", "date", "month"]


class SpeltColumn:
    """Works on the column's distinct cells: `ids` place them in the vocabulary, and `back` takes them to the rows.
    `stated` is the type that the caller gave it."""

    def __init__(self, name: str, words: Vocabulary, codes: NDArray[np.int32], stated: ColumnType | None) -> None:
        self.name, self.words, self._stated = name, words, stated
        self.ids, self.back, self.counts = np.unique(codes, return_inverse=True, return_counts=True)
        self.present: Flags = ~words.missing[self.ids]

    def _among(self, flags: Flags) -> Flags:
        return self.present & flags[self.ids]

    def _in_order(self, chosen: Flags) -> Ints:
        """Their places in the vocabulary, as they first appear in the column."""
        places = pl.Series(self.back).unique(maintain_order=True).to_numpy()
        return np.asarray(self.ids[places[chosen[places]]])

    @cached_property
    def form(self) -> Form | None:
        """None for labels."""
        if self._stated not in (None, "number"):
            return "date" if self._stated in ("date", "datetime") else None
        numbers, times = self._among(self.words.is_number), self._among(self.words.is_time)
        if self._stated:
            return "time" if self.counts @ times > self.counts @ numbers else "number"
        dates = self._among(self.words.is_moment)
        if times.any():
            times |= dates & ~np.isnan(self._wrapped)
        good = max(numbers, times, dates, key=lambda kind: int(self.counts @ kind))
        # Values may be the minority, if the rest is a few spellings such as "<LOD".
        if 2 * (self.counts @ good) < self.counts @ self.present and good.sum() <= (self.present & ~good).sum():
            return None
        if good is numbers:
            return "month" if self._are_months(numbers) else "number"
        return ("time" if self._are_times() else None) if good is times else "date" if self._are_dates(dates) else None

    @cached_property
    def _months(self) -> Floats:
        """Where 2021.10 is written out beside 2021.2, 2021.1 is January."""
        months = self.words.months[self.ids]
        if np.isnan(months).all():
            return months
        words = self.words.words.gather(self.ids)
        if all(words.str.contains(rf"^[0-9]{{4}}\.{month}$").any() for month in ("10", "11", "[2-9]")):
            return read_months(words.str.replace(r"\.([0-9])$", ".0$1"))
        return months

    def _are_months(self, numbers: Flags) -> bool:
        if np.isnan(self._months[numbers]).sum() * 2 >= numbers.sum():
            return False
        ids = self._in_order(numbers)
        words, months = self.words.words.gather(ids), self._months[self.ids.searchsorted(ids)]
        return not words.str.starts_with(EXACT).any() and lookalikes.decimals_are_months(words, months)

    def _are_times(self) -> bool:
        ids = self.ids[self.present]
        return not lookalikes.pairs_are_ratios(self.name, self.words.words.gather(ids), self.words.times.seconds[ids])

    def _are_dates(self, dates: Flags) -> bool:
        if self.present.sum() < 200 and lookalikes.are_seasons(self.words.words.gather(self.ids[self.present])):
            return False
        if not (self.words.moments.doubts[self.ids[dates]] & VERSION).any():
            return bool(self._among(self.words.is_date).any())
        ids = self._in_order(self.present)
        return lookalikes.triples_are_dates(self.name, self.words.words.gather(ids), self.words.is_moment[ids])

    @cached_property
    def yearless(self) -> Flags:
        """Its cells such as Jan-21, if they may be days and not months."""
        short: Flags = self.present & (self.moments.doubts & DAY > 0) & ~np.isnan(self.moments.readings[0])
        if not self._stated and short.any():
            ids = self._in_order(short)
            if not lookalikes.names_are_months(self.words.words.gather(ids), self.words.moments.readings[0, ids]):
                return short
        return np.zeros(len(short), bool)

    @cached_property
    def moments(self) -> DateReadings:
        if self._stated:
            found = read_moments(self.words.words.gather(self.ids), compact=True)
        else:
            found = DateReadings._make(part[..., self.ids] for part in self.words.moments)
        if self._stated or self.form == "month":
            np.copyto(found.readings, month_starts(self._months), where=np.isnan(found.readings))
        return found

    @cached_property
    def _wrapped(self) -> Floats:
        words = self.words.words.gather(self.ids)
        return read_wrapped(words) if words.str.starts_with("1900-01-").any() else np.full(len(words), np.nan)

    def _seconds(self) -> Floats:
        own = TimeReadings._make(part[self.ids] for part in self.words.times)
        unit = lookalikes.unit_of_pairs(self.name, self.words.words.gather(self.ids[~np.isnan(own.seconds)]), own)
        return np.fmax(np.where(own.pair, own.seconds / (3600 / unit), own.seconds), self._wrapped)

    @cached_property
    def readings(self) -> Floats:
        """A row for each convention. Times read the same under either decimal mark."""
        if self.form == "time":
            found = np.tile(self._seconds(), (2, 1))
        elif self.form == "number":
            found = self.words.numbers.readings[:, self.ids]
        else:
            found = lookalikes.born_in_the_past(self.name, self.moments.readings)
        return np.where(self.present, found, np.nan)
