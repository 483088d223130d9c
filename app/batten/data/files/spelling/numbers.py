"""Numbers, under the decimal point and under the comma."""

from typing import NamedTuple

import numpy as np
import polars as pl

from batten.arrays import Flags, Floats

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


class NumberReadings(NamedTuple):
    """`readings` has a row for the decimal point and one for the comma, with NaN where that reading fails."""

    readings: Floats
    percent: Flags
    currency: pl.Series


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
