"""Stata, SPSS and SAS store dates and times as numbers, which only a variable's display format tells apart.

pyreadstat's own conversion knows few formats, wraps a time at 24 hours and fails at a date far out of range.
"""

import re
from typing import Literal

import polars as pl

from batten.data.table import SECONDS_A_DAY

Package = Literal["stata", "spss", "sas"]

# The days from each package's origin to 1970.
_ORIGIN = {"stata": 3_653, "sas": 3_653, "spss": 141_428}
_WIDTH = r"\d*\.?\d*"
# What the numbers count, by the first pattern that the whole format matches.
_UNITS: dict[Package, dict[str, str]] = {
    "stata": {
        "time": r"%-?t[cC](?:[Hh][Hh]?|MM|mm|SS|ss|\.s+|[AaPp]\.?[Mm]\.?|[:._ ])+",
        "datetime": r"%-?t[cC].*",
        "date": r"%-?t?d.*",
        "week": r"%-?tw.*",
        "month": r"%-?tm.*",
        "quarter": r"%-?tq.*",
        "half": r"%-?th.*",
    },
    "spss": {
        "time": rf"[DM]?TIME{_WIDTH}",
        "datetime": rf"(DATETIME|YMDHMS){_WIDTH}",
        "date": rf"([AEJS]?DATE|QYR|MOYR|WKYR){_WIDTH}",
    },
    "sas": {
        "time": rf"(TIME|TIMEAMPM|TOD|HHMM|MMSS|HOUR|NLTIME|(E|B|IS)8601(TM|TZ|LZ)){_WIDTH}",
        "datetime": r"(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM[A-Z]*|EURDFDT"
        rf"|(E|B|IS)8601(D[TNZX]|LX)){_WIDTH}",
        "date": r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN|YEAR"
        r"|MONTH|MONNAME|QTRR?|DAY|DOWNAME|WEEKDAY|MINGUO|NENGO"
        rf"|NLDATE[A-Z]*|EURDF(DD|DE|MY|WDX|WKX)|(E|B|IS)8601DA){_WIDTH}",
    },
}
_MONTHS = {"month": 1, "quarter": 3, "half": 6}
# A time of over three years, in seconds, is a moment whose date is not displayed.
_LONGEST_TIME = 10**8


def _whole(values: pl.Series, most: float) -> pl.Series:
    """What is cut off here is far out of range either way."""
    return values.clip(-most, most).floor().cast(pl.Int64)


def _period_start(values: pl.Series, unit: str) -> pl.Series:
    """Stata counts periods from 1960, and gives every year 52 weeks."""
    count = _whole(values, 10**6 / _MONTHS.get(unit, 1))
    months, days = (count // 52 * 12, count % 52 * 7) if unit == "week" else (count * _MONTHS[unit], 0)
    first = pl.select(pl.date(pl.lit(1960 + months // 12), pl.lit(months % 12 + 1), 1)).to_series()
    return (first.to_physical() + days).cast(pl.Date).alias(values.name)


def unit_of(display: str, package: Package) -> str | None:
    """None for a plain number."""
    text = display if package == "stata" else display.upper()
    return next((unit for unit, pattern in _UNITS[package].items() if re.fullmatch(pattern, text)), None)


def as_moments(values: pl.Series, unit: str, package: Package) -> pl.Series:
    """Dates, datetimes or durations."""
    if unit == "date":
        days = values / SECONDS_A_DAY if package == "spss" else values
        return (_whole(days, 1e9) - _ORIGIN[package]).cast(pl.Date)
    if unit not in ("time", "datetime"):
        return _period_start(values, unit)
    seconds = values / 1000 if package == "stata" else values
    micro = _whole(seconds, 1e12) * 10**6 + (seconds % 1 * 1e6).round().cast(pl.Int64, strict=False).fill_null(0)
    if unit == "time" and not (seconds.abs() > _LONGEST_TIME).any():
        return micro.cast(pl.Duration("us"))
    return (micro - _ORIGIN[package] * SECONDS_A_DAY * 10**6).cast(pl.Datetime("us"))
