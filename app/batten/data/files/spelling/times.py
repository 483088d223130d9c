"""Clock and elapsed times, in seconds."""

from typing import NamedTuple

import numpy as np
import polars as pl

from batten.arrays import Flags, Floats
from batten.data.times import TIME_PATTERN, seconds_of

# A spreadsheet's 26:00 becomes 2 o'clock on 1 January 1900 unless its format says that hours run on.
_WRAPPED = r"^1900-01-([0-9]{2})(?:[T ](.+))?$"


class TimeReadings(NamedTuple):
    """`seconds` is NaN for what is no time. A `pair` such as 12:30 is read as hours and minutes, but may be minutes
    and seconds, as a `lap` such as 12:30.5 is."""

    seconds: Floats
    pair: Flags
    lap: Flags


def read_times(words: pl.Series) -> TimeReadings:
    found = TimeReadings(np.full(len(words), np.nan), np.zeros(len(words), bool), np.zeros(len(words), bool))
    places = np.flatnonzero(words.str.contains(TIME_PATTERN).to_numpy())
    if len(places):
        times = words.gather(places)
        found.seconds[places] = seconds_of(times)
        found.pair[places] = times.str.contains(r"^[^0-9]?[0-9]+:[0-9]+$").to_numpy()
        found.lap[places] = times.str.contains(r"^[^0-9]?[0-9]+:[0-9]+[.,][0-9]+$").to_numpy()
    return found


def read_wrapped(words: pl.Series) -> Floats:
    """These are times only in a column of other times."""
    parts = words.str.extract_groups(_WRAPPED).struct.unnest()
    return seconds_of(parts["1"] + " days " + parts["2"].fill_null("0:00:00"))
