"""Whether what a series takes for its noise is a clear pattern, such as a wave or a peak. The likelihood undersells
those, since a spline's prior expects neither."""

from collections.abc import Callable

import numpy as np

from batten.arrays import Floats
from batten.inference.residuals import Residuals
from batten.methods.noise.generalised import GeneralisedFit

# Leads in predicting rows that are left out, in standard errors.
_AHEAD, _FAR_AHEAD, _BEHIND = 1.4, 3.5, -2.0
# Coarse bends over fine ones, in squares: the median's ratio in calm rows, and the mean's against that.
_CALM, _BUNCHED = 2.2, 2.5
_FEWEST_STRETCHES = 40


def is_pattern(independent: Residuals, fit: GeneralisedFit, slower: Callable[[], GeneralisedFit | None]) -> bool:
    """The `independent` curve follows a pattern. So it is far ahead of the series' `fit`, which has given that up;
    or it has far less noise left, and is ahead or has taken up one event; or its detail lies in a few places.

    It is also ahead where the series lies under independent noise, so any `slower` fit with a nugget has the last word.
    """
    raw, own, n, order = _residuals(fit), independent.raw, fit.rows.n, fit.rows.arrangement.order
    if independent.df > n / 2:
        return False
    quieter = raw @ raw >= 1.5 * own @ own / (1 - independent.df / n)
    if quieter and _is_one_event(raw[order]):
        return True
    whole = raw if (other := slower()) is None else _residuals(other)
    if independent.df >= _FEWEST_STRETCHES and _is_local(whole[order], round(n / independent.df)):
        return True
    if independent.df >= n / 3 or not (quieter or fit.fit.df < independent.df / 3):
        return False
    if not _lead(independent, fit, raw) > (_AHEAD if quieter else _FAR_AHEAD):
        return False
    return other is None or _lead(independent, other, whole) > (_BEHIND if quieter else _FAR_AHEAD)


def _is_local(series: Floats, length: int) -> bool:
    """Whether most of it is independent noise, and its bends over stretches of that `length` lie in the rest. A series
    has them everywhere, however its spread changes."""
    sums, every = np.append(0, np.cumsum(series)), 1 + len(series) // 50_000

    def bends(k: int) -> Floats:
        ends = [sums[j * k : len(sums) - (3 - j) * k : every] for j in range(4)]
        return np.asarray(np.diff(ends, 3, axis=0)[0] ** 2 / k)

    coarse, fine = bends(length), bends(1)
    typical = np.median(coarse) / np.median(fine)
    return bool(typical < _CALM and coarse.mean() / fine.mean() > _BUNCHED * typical)


def _residuals(fit: GeneralisedFit) -> Floats:
    return np.asarray((fit.rows.r - fit.rows.columns.times(fit.fit.b - fit.rows.b)) * np.sqrt(fit.rows.w))


def _lead(independent: Residuals, fit: GeneralisedFit, raw: Floats) -> float:
    by_series = fit.rows.arrangement.left_out(raw, fit.dependence) / (1 - fit.fit.df / len(raw))
    gains = by_series**2 - (independent.raw / (1 - independent.leverage)) ** 2
    return float(gains.mean() / gains.std() * np.sqrt(len(raw)))


def _is_one_event(series: Floats) -> bool:
    """Whether a short stretch, all on one side of the rest, holds most of its sum of squares."""
    apart, n = series - np.median(series), len(series)
    sums, squares = (np.append(0, np.cumsum(values)) for values in (apart, apart * apart))
    for length, share in (max(n // 5, 3), 0.85), (max(n // 10, 3), 0.7):
        first = int(np.argmax(held := squares[length:] - squares[:-length]))
        if held[first] > share * squares[-1] and (sums[first + length] - sums[first]) ** 2 > 0.5 * length * held[first]:
            return True
    return False
