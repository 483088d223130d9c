"""Whether what a series takes for its noise is a clear pattern, such as a wave or a peak. The likelihood undersells
those, since a spline's prior expects neither."""

from collections.abc import Callable

import numpy as np

from batten.arrays import Floats
from batten.inference.residuals import Residuals
from batten.methods.noise.generalised import GeneralisedFit

# Leads in predicting rows that are left out, in standard errors.
_AHEAD, _FAR_AHEAD, _BEHIND = 1.4, 3.5, -2.0


def is_pattern(independent: Residuals, fit: GeneralisedFit, slower: Callable[[], GeneralisedFit | None]) -> bool:
    """The `independent` curve follows a pattern. So either it is far ahead of the series' `fit`; or it has far less
    noise left, and is ahead or has taken up one event.

    It is also ahead where the series lies under independent noise, so any `slower` fit with a nugget has the last word.
    """
    raw, own, n = _residuals(fit), independent.raw, fit.rows.n
    if independent.df > n / 2:
        return False
    quieter = raw @ raw >= 1.5 * own @ own / (1 - independent.df / n)
    if quieter and _is_one_event(raw[fit.rows.arrangement.order]):
        return True
    if independent.df >= n / 3 or not _lead(independent, fit, raw) > (_AHEAD if quieter else _FAR_AHEAD):
        return False
    other = slower()
    return other is None or _lead(independent, other, _residuals(other)) > (_BEHIND if quieter else _FAR_AHEAD)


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
