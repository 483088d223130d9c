"""Spellings that only a whole column can settle: 1.2021, Jan-21, 1.2.10, 1:10 and 12:30.

Each function takes a column's distinct cells of that spelling, in the order in which they first appear.
"""

import re
import time

import numpy as np
import polars as pl

from batten.arrays import Floats
from batten.data.files.spelling.times import TimeReadings
from batten.data.table import SECONDS_A_DAY

_VERSIONS = re.compile(r"version|release|build|firmware|\bver\b", re.I)
_DATES = re.compile(r"(?<![a-z])(dat(e|um|a|o)|fecha|day|tag|jour)(?![a-z])|datum", re.I)
_BIRTHS = re.compile(r"(?<![a-z])(dob|born)(?![a-z])|birth|gebur|geboo?r|naissance|nacimiento|nascita", re.I)
_RATIOS = re.compile(r"(?<![a-z])(ratio|score|dilution|tit(er|re)|odds|verse|scale|tore)s?(?![a-z])|verhältnis", re.I)
_MINUTES = re.compile(r"(?<![:\w])(mm?|min):s|[(\[]min[)\]]", re.I)
_DILUTIONS = [f"1:{parts}" for parts in (10, 12, 15, 16, 20, 24, 25, 27, 30, 32, 40, 50)]


def _mostly(flags: np.ndarray) -> bool:
    return bool(len(flags) and flags.mean() >= 0.75)


def _follow_on(months: Floats) -> bool:
    """Whether they run forwards or backwards, by half a year at most."""
    steps = np.diff(months)
    return any(_mostly((way > 0) & (way <= 6)) for way in (steps, -steps))


def _fill_a_year(months: Floats) -> bool:
    """Whether, in any order, they are most of the months or quarters of over a year."""
    return bool(np.ptp(months) >= 12) and len(months) > 4 and _mostly(np.diff(np.sort(months)) <= 3)


def decimals_are_months(words: pl.Series, months: Floats) -> bool:
    """`words` are all the column's numbers, and `months` is NaN for those that could be no month."""
    read = ~np.isnan(months)
    if words.str.contains(r"^[0-9]{4}\.").any():
        # Decimal years soon have a part that is no month.
        return bool(read.all()) and len(months) > 2 and (_follow_on(months) or _fill_a_year(months))
    padded = words.filter(read).str.starts_with("0").any()
    return _mostly(read) and (padded or _follow_on(months[read]) or _fill_a_year(months[read]))


def names_are_months(words: pl.Series, seconds: Floats) -> bool:
    """Whether Jan-21 is January 2021. Days would change faster than their months, and spread over 1 to 31."""
    digits = words.str.extract("([0-9]+)")
    numbers, months = digits.cast(pl.Int64).to_numpy(), seconds.astype("datetime64[s]").astype("datetime64[M]")
    if (digits.str.len_bytes() == 1).any():
        return False
    if numbers.min() == 0 or numbers.max() > 31:
        return True
    counted = months.astype(np.float64)
    return _follow_on(counted) or (bool(np.ptp(numbers) < 10) and len(np.unique(counted % 12)) > 3)


def triples_are_dates(name: str, words: pl.Series, valid: np.ndarray) -> bool:
    """Whether 1.2.10 is a date. A version's last part changes fastest, and a date's slowest."""
    parts = words.str.extract_groups(r"^([0-9]+)\. ?([0-9]+)\. ?([0-9]+)$").struct.unnest()
    triple = parts["1"].is_not_null().to_numpy()
    if _VERSIONS.search(name) or (triple.any() and valid[triple].mean() < 0.9):
        return False
    if _DATES.search(name) or 2 * valid[triple].sum() < valid.sum() or words.str.contains(r"(?:^|\.)0[1-9]\.").any():
        return True
    first, _, last = parts.filter(triple).cast(pl.Float64).to_numpy().T
    # 8.10.00 is a time of day in Finland.
    if not last.any():
        return False
    return bool(len(last) > 1 and np.mean(np.diff(last) == 0) > 0.6) or (first.max() > 12 and len(set(first)) > 5)


def are_seasons(words: pl.Series) -> bool:
    """Whether 2004/05 is a season or a financial year."""
    parts = words.str.extract_groups(r"^[0-9]{2}([0-9]{2})[-/]([0-9]{2})$").struct.unnest().cast(pl.Int64)
    return len(words) > 1 and bool(((parts["1"] + 1) % 100 == parts["2"]).fill_null(False).all())


def born_in_the_past(name: str, seconds: Floats) -> Floats:
    """Nobody has been born in 2061 yet."""
    ahead = seconds > time.time() + 730 * SECONDS_A_DAY
    return seconds - ahead * 36_525 * SECONDS_A_DAY if _BIRTHS.search(name) else seconds


def pairs_are_ratios(name: str, words: pl.Series, seconds: Floats) -> bool:
    """Whether 1:10 is a dilution, a share or a score. `words` are all the column's."""
    parts = words.str.extract_groups(r"^([0-9]{1,9}):([0-9]{1,9})$").struct.unnest().cast(pl.Int64)
    pair, read = parts["1"].is_not_null().to_numpy(), ~np.isnan(seconds)
    if (read & ~pair).any():
        return False
    shares = pair.sum() > 1 and (parts["1"] + parts["2"] == 100).all()
    return bool(_RATIOS.search(name) or read[pair].mean() < 0.9 or shares or words.filter(read).is_in(_DILUTIONS).all())


def unit_of_pairs(name: str, words: pl.Series, times: TimeReadings) -> float:
    """The seconds in the first part of 12:30, or NaN if the column's other times leave that open."""
    pairs, full = np.abs(times.seconds[times.pair]), np.abs(times.seconds[~times.pair & ~np.isnan(times.seconds)])
    if times.lap.any() or _MINUTES.search(name):
        return 60
    if not len(full) or not len(pairs) or words.str.contains("(?i)m").any():
        return 3600
    # Results that pass an hour: 59:30, and then 1:02:10.
    if pairs.max() > SECONDS_A_DAY and full.max() < min(np.median(pairs), SECONDS_A_DAY):
        return 60
    among = full.min() - 3600 <= np.median(pairs) <= full.max() + 3600
    return 3600 if among or (full.min() >= 3600 and words.str.contains("^[0-9]{2}:").all()) else np.nan
