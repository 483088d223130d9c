"""The one rule for digits: a number is written to the second significant digit of its interval's width.

The dashboard's `lib/digits.js` has the same rule."""

import math
from collections.abc import Sequence

MOST_DIGITS = 15


def power_of(size: float) -> int:
    return math.floor(math.log10(size) + 1e-9)


def is_width(width: float, size: float) -> bool:
    """A width may be missing, or be no more than rounding."""
    return 1e-14 * size < width < math.inf


def significant(size: float, width: float, least: int = 2) -> int:
    """The significant digits of a number of that size."""
    needed = power_of(size) - power_of(width) + 2 if size and is_width(width, size) else least
    return min(max(needed, least), MOST_DIGITS)


def rough(value: float, least: int = 3, width: float = math.nan) -> str:
    """For a message: 6900 and not 6.9e+03, with more digits if a `width` calls for them."""
    digits = significant(abs(value), width, least) if math.isfinite(value) else least
    return f"{float(f'{value:.{digits}g}'):.15g}"


def format_for(size: float, width: float) -> str:
    """For numbers up to that size. Python and Plotly read it alike."""
    if not is_width(width, size):
        return ".6g"
    power = power_of(size or width)
    decimals = min(1 - power_of(width), MOST_DIGITS - 1 - power)
    if size and (power < -4 or (power >= 9 and decimals < -4) or power >= MOST_DIGITS):
        return f".{max(decimals + power, 1)}e"
    return f",.{max(decimals, 0)}f"


def _known(values: Sequence[float | None]) -> list[float]:
    return [value for value in values if value is not None and math.isfinite(value)]


def amount_texts(values: Sequence[float | None], width: float | None) -> list[str]:
    """All to the same decimals."""
    spec = format_for(max(map(abs, _known(values)), default=0.0), math.nan if width is None else width)
    return ["NA" if value is None or math.isnan(value) else format(value, f"z{spec}") for value in values]


def ratio_texts(interval: Sequence[float | None]) -> list[str]:
    """Of an estimate and its two ends. If they are orders of magnitude apart, each keeps two significant digits."""
    known = _known(interval)
    least, most = min(known, default=0.0), max(known, default=0.0)
    if most > 1e4 * least:
        return [amount_texts([value], value)[0] for value in interval]
    width = min(most - least, least, 0.1 if least < 10 else math.inf)
    # An end must not read as 1, the value for no effect.
    gap = min((20 * abs(end - 1) for end in _known(interval[1:]) if end != 1), default=width)
    return amount_texts(interval, gap if width / 1000 <= gap < width else width)
