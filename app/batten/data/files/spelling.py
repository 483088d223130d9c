"""The spellings of numbers and dates. Each word is read under both conventions, and a column decides between them."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.data.table import SECONDS_A_DAY, Labels

# Not 'na' or 'Na', which can be labels.
MISSING = ["NA", "N/A", "#N/A", "NaN", "NULL", "nan", "NAN", "null", "Null", "n/a", "N/a", "#n/a", "<NA>", "NaT"]
# Marks a workbook's number cell, whose value owes nothing to any convention.
EXACT = "\ue000"

_CURRENCY = (
    r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|BRL"
    r"|SEK|NOK|DKK|PLN|CZK|[kK]r\.?|zł|Kč|Ft|руб\.?|円|元)"
)
_NUMBER = (
    rf"^(?<lead>[-+(]? ?(?:{_CURRENCY} ?)?[-+(]? ?)(?<digits>[0-9](?:[0-9., ]*[0-9.])?|[.,][0-9]+)"
    r"(?:(?:[eE]| ?[x×·*] ?10\^)(?<power>[-+]?[0-9]{1,3})|D(?<fortran>[-+][0-9]{2,3}))?"
    rf"(?<trail>[-)]? ?(?:%|{_CURRENCY})?[-)]?)$"
)
_SIGNS = {"−": "-", "–": "-", "‐": "-", "‑": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "'": " ", "’": " "}
# The full-width forms of East Asian keyboards.
_SIGNS |= {chr(ord(plain) + 0xFEE0): plain for plain in "0123456789.,+-%()"}
_TIME = (
    r"(?i)^(?<day>.*?)(?:(?:T|,? +(?:at )?)"
    r"(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    r"\s?(?<half>[ap])?(?:\.?m\.?)?\s?(?<zone>Z|UTC|GMT)?(?:(?<sign>[-+])(?<east>[0-9]{1,2}):?(?<more>[0-9]{2})?)?)?$"
)
_DATE_LIKE = r"^(?:[A-Za-z]+\.?,?[ /-]){0,2}[0-9]{1,4}(?:[-/., 年A-Za-z]|$)"
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {form: i + 1 for i, name in enumerate(_MONTHS) for form in (name, name[:3])} | {"sept": 9}
_WEEKDAY = re.compile(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? ")
_YEAR, _DAY, _NAME = r"(?P<y>\d{4}|\d\d)", r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<name>[a-z]+)\.?"
_DATE_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        r"(?P<y>\d{4})(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)",
        rf"(?P<a>\d\d?)(?P<s>[-/])(?P<b>\d\d?)(?P=s){_YEAR}",
        r"(?P<a>\d\d?)\. ?(?P<b>\d\d?)\. ?(?P<y>\d{4})",
        r"(?P<a>\d\d)\.(?P<b>\d\d)\.(?P<y>\d\d)",
        rf"{_DAY}\.?[ /-]?(?:of )?{_NAME},?[ /-]?{_YEAR}",
        rf"{_NAME}[ /-]{_DAY}(?:, ?|[ /-]){_YEAR}",
        rf"(?P<y>\d{{4}})[ /-]{_NAME}(?:[ /-]{_DAY})?",
        rf"{_NAME},?[ /-](?P<y>\d{{4}})",
        r"(?P<y>(?:1[89]|20)\d\d)[-/](?P<m>\d\d)",
        r"(?P<m>\d\d?)/(?P<y>(?:19|20)\d\d)",
        r"(?P<y>\d{4})年(?P<m>\d\d?)月(?P<d>\d\d?)日",
    )
]
# These are numbers, unless the column is said to hold dates.
_COMPACT_FORMS = [re.compile(r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)", re.ASCII), re.compile(r"(?P<y>\d{4})", re.ASCII)]
_EPOCH = date(1970, 1, 1).toordinal()


class NumberReadings(NamedTuple):
    """`readings` has a row for the decimal point and one for the comma, with NaN where that reading fails."""

    readings: Floats
    percent: Flags
    currency: pl.Series


class DateReadings(NamedTuple):
    """`readings` has a row each for day, month and year first, in seconds, with NaN where that reading fails."""

    readings: Floats
    timed: Flags
    zoned: Flags


def is_missing(words: pl.Series, spellings: Sequence[str] | None) -> pl.Series:
    """For stripped words."""
    return words.str.strip_prefix(EXACT).is_in(["", *map(str.strip, MISSING if spellings is None else spellings)])


def _digits(mark: str, grouping: str) -> str:
    """Groups of three, or India's twos and a three. A grouped number does not start with 0."""
    threes = rf"[1-9][0-9]{{0,2}}(?:(?:{grouping}[0-9]{{3}})+|(?: [0-9]{{3}})+)"
    twos = rf"[1-9][0-9]?(?:{grouping}[0-9]{{2}})+{grouping}[0-9]{{3}}"
    return rf"^(?:[0-9]*|{threes}|{twos})(?:{mark}[0-9]*)?$"


def read_numbers(words: pl.Series) -> NumberReadings:
    cleaned = words.str.strip_prefix(EXACT).str.replace_many(_SIGNS)
    # The accounting format writes zero as a dash.
    cleaned = cleaned.str.replace(r"^(\p{Sc}) *-$|^- *(\p{Sc})$", "${1}0${2}").str.replace(r"(\p{Sc}) {2,}", "${1} ")
    parts = cleaned.str.extract_groups(_NUMBER).struct.unnest().with_columns(exact=words.str.starts_with(EXACT))
    lead, digits, marks = pl.col("lead"), pl.col("digits"), pl.col("lead") + pl.col("trail")
    opened, percent = marks.str.count_matches("(", literal=True), marks.str.contains("%", literal=True)
    sound = (opened == marks.str.count_matches(")", literal=True)) & (marks.str.count_matches("[-+(]") <= 1)
    # The percent sign goes into the exponent, so that 12.3% is the same double as 0.123.
    power = pl.coalesce("power", "fortran", pl.lit("0")).cast(pl.Int32) - 2 * percent.cast(pl.Int32)
    sign = pl.when(marks.str.contains("[-(]")).then(-1.0).otherwise(1.0)

    def reading(mark: str, grouping: str) -> pl.Expr:
        scientific = pl.coalesce("power", "fortran").is_not_null()
        valid = digits.str.contains(_digits(mark, grouping)) & ~(scientific & digits.str.contains(grouping))
        plain = digits.str.replace_all(f"{grouping}| ", "").str.replace(",", ".")
        value = sign * pl.format("{}e{}", plain, power).cast(pl.Float64, strict=False)
        return pl.when(sound & valid & value.is_finite()).then(value)

    point, comma = reading(r"\.", ","), reading(",", r"\.")
    # Nobody writes a dollar or pound sign in front of three decimals after a comma.
    thousands = lead.str.contains(r"^[-+(]? ?[$£]") & point.is_not_null() & digits.str.contains(",", literal=True)
    found = parts.select(
        point=point,
        comma=pl.when("exact").then(point).when(~thousands).then(comma),
        percent=percent.fill_null(False),
        currency=marks.str.extract(f"({_CURRENCY})"),
    )
    readings = np.array([found["point"].to_numpy(), found["comma"].to_numpy()])
    return NumberReadings(readings, found["percent"].to_numpy(), found["currency"])


def _days(text: str, forms: Sequence[re.Pattern[str]]) -> tuple[float, ...]:
    """Days since 1970, with the day, the month and the year first."""
    text = " ".join(text.lower().split())
    text = text[weekday.end() :] if (weekday := _WEEKDAY.match(text)) else text
    match = next(filter(None, (form.fullmatch(text) for form in forms)), None)
    if match is None:
        return np.nan, np.nan, np.nan
    parts = match.groupdict()

    def count(month: str | int, day: str | int, year: str = parts["y"]) -> float:
        century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
        try:
            return date(century + int(year), int(month), int(day)).toordinal() - _EPOCH
        except ValueError:
            return np.nan

    if "a" in parts:
        a, b, c = parts["a"], parts["b"], parts["y"]
        return count(b, a), count(a, b), count(b, c, a) if len(a) == len(c) == 2 else np.nan
    days = count(_MONTH_NUMBERS.get(parts["name"], 0) if "name" in parts else parts.get("m", 1), parts.get("d") or 1)
    return days, days, days


def read_moments(words: pl.Series, compact: bool = False) -> DateReadings:
    """A time with an offset is moved to UTC. `compact` also reads 20240131 and 2024 as dates."""
    words = words.str.strip_prefix(EXACT)
    likely = words.str.contains(r"^[0-9]{4}" if compact else "$^") | (
        words.str.contains(_DATE_LIKE) & words.str.len_bytes().is_between(6, 60) & words.str.contains("[^0-9,+]")
    )
    places = np.flatnonzero(likely.to_numpy())
    readings, timed, zoned = np.full((3, len(words)), np.nan), np.zeros(len(words), bool), np.zeros(len(words), bool)
    if not len(places):
        return DateReadings(readings, timed, zoned)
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
    readings[:, places] = days * SECONDS_A_DAY + parts["whole"].to_numpy() + parts["second"].to_numpy()
    timed[places], zoned[places] = parts["timed"].to_numpy(), parts["zoned"].to_numpy()
    return DateReadings(readings, timed, zoned)


def encode(cells: pl.Series) -> tuple[pl.Series, np.typing.NDArray[np.int32]]:
    """The distinct cells in order of appearance, and each cell's place among them."""
    distinct = cells.unique(maintain_order=True)
    return distinct, cells.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).to_numpy()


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
    def compact_moments(self) -> DateReadings:
        return read_moments(self.words, compact=True)

    @cached_property
    def is_date(self) -> Flags:
        return np.asarray(~np.isnan(self.moments.readings).all(axis=0))

    @cached_property
    def labels(self) -> list[str]:
        words = self.words.str.strip_prefix(EXACT).str.replace_all("\r\n?", "\n").str.replace_all("\xa0", " ")
        return words.str.normalize("NFC").to_list()
