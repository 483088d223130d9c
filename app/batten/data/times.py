"""Clock and elapsed times, which are held as numbers of seconds."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from batten.arrays import Floats
from batten.data.table import SECONDS_A_DAY

TIME_PATTERN = (
    r"(?i)^(?:(?<days>-?[0-9]{1,9}) days?,? )?(?<sign>[-−+])?(?<first>[0-9]{1,9}):(?<second>[0-5][0-9])"
    r"(?::(?<third>[0-5][0-9]))?(?<fraction>[.,][0-9]{1,12})?(?:\s?(?<half>[ap])\.?\s?m\.?|\s?(?:h|Uhr|uur))?$"
)


def seconds_of(words: pl.Series) -> Floats:
    """NaN for what is no time. 12:30 is hours and minutes, and 12:30.5 minutes and seconds. As in Python, the sign of
    "-1 day, 23:00:00" is the days' alone."""
    days, first, second, third = (pl.col(name).cast(pl.Int64) for name in ("days", "first", "second", "third"))
    half, fraction = pl.col("half").str.to_lowercase(), pl.col("fraction").str.replace(",", ".")
    lap = third.is_null() & fraction.is_not_null()
    hour = pl.when(half.is_null()).then(first).when((first <= 12) & ~lap).then(first % 12 + 12 * (half == "p"))
    whole = pl.when(lap).then(60 * hour + second).otherwise(3600 * hour + 60 * second + third.fill_null(0))
    # Parsed as one decimal, so that 0:01.1 is the same double as 1.1.
    size = (whole.cast(pl.String) + fraction.fill_null("")).cast(pl.Float64)
    signed = pl.when(pl.col("sign").is_in(["-", "−"])).then(-size).otherwise(size)
    parts = words.str.extract_groups(TIME_PATTERN).struct.unnest()
    return parts.select(signed + SECONDS_A_DAY * days.fill_null(0)).to_series().to_numpy()


def parse_times(texts: Sequence[str]) -> Floats:
    """Those of a request, where JSON allows half of a surrogate pair and Polars does not."""
    return seconds_of(pl.Series([text.strip().encode(errors="replace").decode() for text in texts], dtype=pl.String))


def parse_time(text: str) -> float:
    """Raises ValueError."""
    seconds = float(parse_times([text])[0])
    if np.isnan(seconds):
        raise ValueError(text)
    return seconds


def time_text(seconds: float, decimals: int = 3, full: bool = False) -> str:
    """Such as 08:10 or 26:00:00.5, which read back as they were. Unless `full`, 0 seconds are left out."""
    if not abs(seconds) < 1e12:
        return f"{seconds:g}"
    whole, _, fraction = f"{abs(seconds):.{decimals}f}".partition(".")
    (minutes, second), fraction = divmod(int(whole), 60), fraction.rstrip("0")
    sign = "-" if seconds < 0 and (int(whole) or fraction) else ""
    last = f":{second:02}.{fraction}" if fraction else f":{second:02}" if second or full else ""
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}{last}"
