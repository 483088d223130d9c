"""Dates, with the day, the month and the year first, and their times."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from batten.arrays import Flags, Floats
from batten.data.files.spelling.distinct import encode
from batten.data.files.spelling.names import WORDLIKE, folded, is_weekday, month_number
from batten.data.files.spelling.numbers import EXACT
from batten.data.table import SECONDS_A_DAY

# What else a date may be: a version such as 1.2.10, a day such as Jan-21, or a label such as Set 12.
VERSION, DAY, LABEL = 1, 2, 4

_TIME = (
    r"(?i)^(?<day>.*?)(?:(?:T|,? +(?:(?:at|um|à|om|kl\.?|klo|alle|a las|às) )?)"
    r"(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    r"\s?(?<half>[ap])?(?:\.?m\.?|Uhr|uur)?\s?(?<zone>Z|UTC|GMT)?(?:(?<sign>[-+])(?<east>[0-9]{1,2}):?(?<more>[0-9]{2})?)?)?$"
)
_DATE_LIKE = (
    r"^(?:[\p{L}\p{M}-]{2,}\.?,?[ /.-]['’]?){1,3}[0-9]{1,4}(?:[-/., \p{L}]|$)"
    r"|^[0-9]{1,4}[-/., º\p{L}]|^[Qq][1-4][ /-]?[0-9]{4}$"
)
_FIRST_WORD = re.compile(r"([^\W\d]+(?:-feira)?)\.?,? (.+)")
# As in "den 15 mars", "15 de marzo de 2021" and "2021 r.".
_FILLER = re.compile(r"\b(?:the|of|den|der|le|il|el|del?) |(?<=\d{4}) ?(?:r|roku|г|года|р)\.?$")
_YEAR, _CENTURIES = r"(?P<y>\d{4}|\d\d)", r"(?P<y>(?:1[89]|20)\d\d)"
_DAY, _NAME = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.?[º°])?", r"(?P<name>[a-zа-яα-ωıł]{3,})\.?"
_DATE_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        r"(?P<y>\d{4})(?P<s>[-/.]|\. )(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)\.?",
        rf"(?P<a>\d\d?)(?P<s>[-/])(?P<b>\d\d?)(?P=s){_YEAR}",
        r"(?P<a>\d\d?)\. ?(?P<b>\d\d?)\. ?(?P<y>\d{4})\.?",
        r"(?P<a>\d\d)\.(?P<b>\d\d)\.(?P<y>\d\d)",
        r"(?P<version>(?P<a>\d\d?)\. ?(?P<b>\d\d?)\. ?(?P<y>\d\d))",
        rf"{_DAY}\.?[ /-]?{_NAME},?[ /-]?{_YEAR}",
        rf"{_NAME}[ /-]{_DAY}(?:, ?|[ /-]){_YEAR}",
        rf"(?P<y>\d{{4}})\.?[ /-]{_NAME}(?:[ /-]{_DAY}\.?)?",
        rf"{_NAME},?[ /.-](?P<y>\d{{4}})",
        rf"{_NAME}[ -]['’](?P<y>\d\d)",
        rf"(?P<day>{_NAME}[ /.-](?P<y>\d\d?))",
        rf"(?P<day>(?P<y>\d\d?)-{_NAME})",
        rf"{_CENTURIES}[-/](?P<m>\d\d)",
        rf"{_CENTURIES}[ -]?m(?P<m>\d\d?)",
        rf"(?P<m>\d\d?)/{_CENTURIES}",
        rf"(?P<m>\d\d)-{_CENTURIES}",
        rf"{_CENTURIES}[ /-]?q(?P<q>[1-4])",
        rf"q(?P<q>[1-4])[ /-]?{_CENTURIES}",
        r"(?P<y>\d{4})年(?P<m>\d\d?)月(?P<d>\d\d?)日",
    )
]
# These are numbers, unless the column is said to hold dates.
_COMPACT_FORMS = [re.compile(r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)", re.ASCII), re.compile(r"(?P<y>\d{4})", re.ASCII)]
_EPOCH = date(1970, 1, 1).toordinal()
_NO_DATE = np.nan, np.nan, np.nan, 0


class DateReadings(NamedTuple):
    """`readings` has a row each for day, month and year first, in seconds, with NaN where that reading fails.
    `doubts` add up what else each may be."""

    readings: Floats
    timed: Flags
    zoned: Flags
    doubts: NDArray[np.int8]


def _count(year: str, month: str | int, day: str | int) -> float:
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    try:
        return date(century + int(year), int(month), int(day)).toordinal() - _EPOCH
    except ValueError:
        return np.nan


def _parts(text: str, forms: Sequence[re.Pattern[str]]) -> dict[str, str] | None:
    """The whole is tried first, since mar is both a month and a weekday."""
    if match := next(filter(None, (form.fullmatch(text) for form in forms)), None):
        return match.groupdict()
    first = _FIRST_WORD.fullmatch(text)
    parts = first and _parts(first[2], forms)
    return parts if first and parts and is_weekday(first[1]) else None


def _days(text: str, forms: Sequence[re.Pattern[str]]) -> tuple[float, ...]:
    """Days since 1970, with the day, the month and the year first; and the doubts."""
    if (parts := _parts(_FILLER.sub("", folded(text)), forms)) is None:
        return _NO_DATE
    year, name = parts["y"], parts.get("name")
    if "a" in parts:
        a, b = parts["a"], parts["b"]
        year_first = _count(a, b, year) if len(a) == len(year) == 2 and "version" not in parts else np.nan
        return _count(year, b, a), _count(year, a, b), year_first, VERSION * ("version" in parts)
    month = month_number(name) if name else 3 * int(parts["q"]) - 2 if "q" in parts else parts.get("m", 1)
    days = _count(year, month, parts.get("d") or 1)
    return days, days, days, DAY * ("day" in parts) + LABEL * (name in WORDLIKE and not parts.get("d"))


def read_moments(words: pl.Series, compact: bool = False) -> DateReadings:
    """A time with an offset is moved to UTC. `compact` also reads 20240131 and 2024 as dates."""
    words = words.str.strip_prefix(EXACT)
    likely = words.str.contains(r"^[0-9]{4}" if compact else "$^") | (
        words.str.contains(_DATE_LIKE) & words.str.len_bytes().is_between(5, 80) & words.str.contains("[^0-9,+]")
    )
    places = np.flatnonzero(likely.to_numpy())
    readings, timed, zoned = np.full((3, len(words)), np.nan), np.zeros(len(words), bool), np.zeros(len(words), bool)
    doubts = np.zeros(len(words), np.int8)
    if not len(places):
        return DateReadings(readings, timed, zoned, doubts)
    hour, minute, east, more = (pl.col(name).cast(pl.Int64) for name in ("hour", "minute", "east", "more"))
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64).fill_null(0)
    half = pl.col("half").str.to_lowercase()
    clock = pl.when(half.is_null()).then(hour).when(hour.is_between(1, 12)).then(hour % 12 + 12 * (half == "p"))
    offset = pl.when(pl.col("sign") == "-").then(-60).otherwise(60) * (60 * east + more.fill_null(0))
    wall = 3600 * clock + 60 * minute
    valid = (minute < 60) & (second < 61) & (wall + second <= SECONDS_A_DAY) & (east.fill_null(0) < 24)
    fields = words.gather(places).str.extract_groups(_TIME).struct.unnest()
    parts = fields.select(
        pl.col("day").fill_null(""),
        whole=pl.when(hour.is_null()).then(0).when(valid).then(wall - offset.fill_null(0)),
        second=second,
        timed=hour.is_not_null(),
        zoned=pl.col("zone").is_not_null() | east.is_not_null(),
    )
    # Even a million timestamps fall on few days.
    distinct, codes = encode(parts["day"])
    forms = _DATE_FORMS + _COMPACT_FORMS * compact
    days = np.array([_days(text, forms) for text in distinct]).T[:, codes]
    doubts[places] = days[3]
    readings[:, places] = days[:3] * SECONDS_A_DAY + parts["whole"].to_numpy() + parts["second"].to_numpy()
    timed[places], zoned[places] = parts["timed"].to_numpy(), parts["zoned"].to_numpy()
    return DateReadings(readings, timed, zoned, doubts)
