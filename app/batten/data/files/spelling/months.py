"""Months that are spelt as decimals: 01.2021, 1.2021 and 2021.01. They count from January 1970."""

import numpy as np
import polars as pl

from batten.arrays import Flags, Floats
from batten.data.files.spelling.numbers import EXACT
from batten.data.table import SECONDS_A_DAY

_YEAR = r"(?:1[89]|20)[0-9]{2}"
# A program that took 2021.10 for a number has written it as 2021.1.
_FORMS = rf"^(?:(?<month>0?[1-9]|1[0-2])\.(?<year>{_YEAR})|(?<first>{_YEAR})\.(?<last>0[1-9]|1[0-2]?))$"


def read_months(words: pl.Series) -> Floats:
    """NaN for any other word."""
    words, months = words.str.strip_prefix(EXACT), np.full(len(words), np.nan)
    places = np.flatnonzero(words.str.contains(_FORMS).to_numpy())
    if len(places):
        year = pl.coalesce("year", "first").cast(pl.Int64)
        month = pl.coalesce("month", pl.col("last").str.pad_end(2, "0")).cast(pl.Int64)
        parts = words.gather(places).str.extract_groups(_FORMS).struct.unnest()
        months[places] = parts.select(12 * (year - 1970) + month - 1).to_series().to_numpy()
    return months


def month_starts(months: Floats) -> Floats:
    """In seconds."""
    days = np.nan_to_num(months).astype("datetime64[M]").astype("datetime64[D]").astype(np.float64)
    return np.where(np.isnan(months), np.nan, days * SECONDS_A_DAY)


@np.errstate(all="ignore")
def may_be_months(values: Floats) -> Flags:
    """For each row of numbers: whether it starts so that only its spelling can tell."""
    whole, part = np.divmod(values[:, :20], 1)
    month_first = (whole >= 1) & (whole <= 12) & (part > 0.1799) & (part < 0.21)
    year_first = (whole >= 1800) & (whole < 2100) & (part > 0) & ((part < 0.125) | (part.round(1) == part.round(6)))
    count = (month_first | year_first).sum(axis=1)
    return np.asarray(4 * count > 3 * np.isfinite(whole).sum(axis=1))
