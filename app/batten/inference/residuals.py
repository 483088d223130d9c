"""Residuals, and three checks of what a band assumes.

A check must be both significant at 1% and large enough to matter, so that big clean samples stay quiet too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
from scipy import special

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.families.likelihood import Likelihood
from batten.solvers.sorting import sort_rows
from batten.threads import spread

LEVEL, MATTERS_SERIAL, MATTERS_SPREAD, STRETCHES = 0.01, 0.1, 1.5, 5
# The checks look at no more rows than this, in runs of neighbours.
_MOST_ROWS, _RUN = 50_000, 500


class ResidualTest(NamedTuple):
    size: float
    p_value: float
    failed: bool = False
    axis: int = 0


UNTESTED = ResidualTest(np.nan, np.nan)


@dataclass(frozen=True)
class Residuals:
    """`sigma` is 1 for a family with no scale. If the rows are not independent, the checks read them `whitened`.
    `random_df` is the part of `df` that went on random effects, which do not tie neighbours together. `subjects` has
    each row's."""

    likelihood: Likelihood
    eta: Floats
    leverage: Floats
    sigma: float
    df: float
    whitened: Floats | None = None
    random_df: float = 0.0
    subjects: Ints | None = None

    def take(self, rows: Ints) -> "Residuals":
        share = len(rows) / len(self.eta)
        own = self.likelihood.take(rows), self.eta[rows], self.leverage[rows], self.sigma, self.df * share
        whitened, subjects = (None if one is None else one[rows] for one in (self.whitened, self.subjects))
        return Residuals(*own, cast(Any, whitened), self.random_df * share, cast(Any, subjects))

    def thinned(self) -> "Residuals":
        n = len(self.eta)
        return self if n < _MOST_ROWS else self.take(np.arange(0, n, 1 + n // _MOST_ROWS))

    @cached_property
    def raw(self) -> Floats:
        """Pearson's, neither scaled nor standardised."""
        return self.likelihood.pearson(self.eta)

    @cached_property
    def mean(self) -> Floats:
        return self.likelihood.family.link.inverse(self.likelihood.link(self.eta))

    @property
    def _scale(self) -> Floats:
        return self.sigma * np.sqrt(np.where(self.leverage < 1 - 1e-8, 1 - self.leverage, np.nan))

    @cached_property
    def pearson(self) -> Floats:
        """Standardised to variance 1; NaN for a row that the fit must pass through."""
        return self.raw / self._scale if self.whitened is None else self.whitened / self.sigma

    @cached_property
    def deviance(self) -> Floats:
        size = np.sqrt(self.likelihood.w * self.likelihood.unit_deviances(self.eta).clip(min=0))
        return np.asarray(np.sign(self.likelihood.y - self.mean) * size / self._scale)

    @property
    def informative(self) -> bool:
        """Whether there is noise to examine, beyond rounding."""
        y, w, family = self.likelihood.y[:1000], self.likelihood.w[:1000], self.likelihood.family
        size = y * y if family.least_squares else family.information(y)
        return len(self.eta) - self.df >= 10 and bool(self.sigma**2 > 1e-24 * np.mean(w * size) or self.sigma == 1)


class Axis(NamedTuple):
    """A column, and the order of the rows by it."""

    x: Floats
    order: Ints


def _along(order: Ints) -> Ints:
    if len(order) <= _MOST_ROWS:
        return order
    starts = np.linspace(0, len(order) - _RUN, _MOST_ROWS // _RUN).astype(np.int64)
    return np.asarray(order[np.add.outer(starts, np.arange(_RUN)).ravel()])


def worst(checks: Sequence[ResidualTest], matters: float) -> ResidualTest:
    """The most telling of several looks, with Bonferroni's correction."""
    tested = [check._replace(axis=axis) for axis, check in enumerate(checks) if np.isfinite(check.p_value)]
    if not tested:
        return UNTESTED
    first = min(tested, key=lambda check: (check.size < matters, check.p_value))
    p_value = min(first.p_value * len(tested), 1.0)
    return first._replace(p_value=p_value, failed=bool(p_value < LEVEL and first.size >= matters))


def autocorrelation(residuals: Residuals, axes: Sequence[Axis]) -> ResidualTest:
    """The correlation of neighbouring residuals along any of `axes`, beyond what fitting alone would leave."""
    if not axes or not residuals.informative:
        return UNTESTED
    whole = residuals.pearson if (n := len(residuals.eta)) <= _MOST_ROWS * len(axes) else None

    def along(axis: Axis) -> ResidualTest:
        x, rows = axis.x, _along(axis.order)
        pearson = residuals.take(rows).pearson if whole is None else whole[rows]
        df, random_df = (one * (len(rows) / n) for one in (residuals.df, residuals.random_df))
        # Rows at one x have no order, so they are pooled.
        starts = np.flatnonzero(np.diff(x[rows], prepend=-np.inf))
        e = np.where(np.isnan(pearson), 0.0, pearson)
        if len(starts) < len(rows):
            e = np.add.reduceat(e, starts) / np.sqrt(np.diff(starts, append=len(rows)))
        if len(e) < 20 or 2 * df > len(e):
            return UNTESTED
        products, total = e[1:] * e[:-1], e @ e
        size = float(products.sum() / total + (df - random_df if len(axes) == 1 else 2) / len(e))
        error = max(float(np.sqrt(products @ products) / total), 0.7 / np.sqrt(len(e)))
        return ResidualTest(size, float(special.ndtr(-size / error)))

    return worst(spread(along, axes, size=n), MATTERS_SERIAL)


def uneven_spread(
    residuals: Residuals, axes: Sequence[Axis], categories: Sequence[Ints], squared: bool = False
) -> list[ResidualTest]:
    """Levene's test over up to five stretches of each axis, the levels of each category, and stretches of the fit.
    Each size is the ratio of the spreads. Where the shape of the residuals changes, only `squared` ones show their
    variance."""
    if not residuals.informative:
        return []
    rows = np.arange(0, len(residuals.eta), 1 + len(residuals.eta) // _MOST_ROWS)
    rows = rows[residuals.leverage[rows] < 0.99]
    part = residuals.take(rows)
    size, stretches = np.abs(part.pearson), min(len(rows) // 12, STRETCHES)
    size = np.minimum(size, 6) ** 2 if squared else size

    def between(codes: Ints) -> ResidualTest:
        enough, own, group, who = np.bincount(codes) >= 5, size, codes, part.subjects
        if not enough.all():
            own, group = size[kept := enough[codes]], (np.cumsum(enough) - 1)[codes[enough[codes]]]
            who = None if who is None else who[kept]
        counts = np.bincount(group)
        if (k := len(counts)) < 2:
            return UNTESTED
        means = np.bincount(group, own) / counts
        within, df = ((apart := own - means[group]) ** 2).sum() / (len(own) - k), len(own) - k
        if who is not None:
            # A subject's rows are wide or narrow together.
            cells, cell = np.unique(who * k + group, return_inverse=True)
            shared = np.bincount(cell, apart) ** 2 @ (1 / counts[cells % k]) - (
                np.bincount(who, apart) ** 2
            ).sum() / len(own)
            df = max(len(cells) - k, 1)
            within = max(within, shared / (k - 1) * (1 + k / df))
        ratio = counts @ (means - own.mean()) ** 2 / (k - 1) / within
        widest = float(means.max() / means.min()) ** (0.5 if squared else 1)
        return ResidualTest(widest, float(special.fdtrc(k - 1, df, ratio)))

    def cut(x: Floats, order: Ints, among: Ints | slice) -> Ints:
        edges = x[order[np.arange(1, stretches) * (len(x) - 1) // stretches]]
        return np.asarray((x[among] > edges[:, None]).sum(axis=0))

    if stretches < 2:
        return []
    # Rows at one x must stay together, though rounding parts their fits.
    fits = np.round((part.mean - part.mean.min()) / (np.ptp(part.mean) + 1e-5 * np.abs(part.mean).max() + 1e-300), 8)
    by_fit = cut(fits, sort_rows(fits)[0], slice(None))
    groupings = [*(cut(*axis, rows) for axis in axes), *(codes[rows] for codes in categories), by_fit]
    return spread(between, groupings, size=len(rows))


def overdispersion(residuals: Residuals) -> ResidualTest:
    """Pearson's dispersion, with each row weighed by how much it can say."""
    if residuals.likelihood.family.has_scale or len(residuals.eta) - residuals.df < 2:
        return UNTESTED
    part = residuals.thinned()
    if (evidence := part.likelihood.family.dispersion_evidence(part.likelihood, part.mean)) is None:
        return UNTESTED
    kurtosis, squares = evidence[0], part.pearson**2 / evidence[1]
    usable = np.isfinite(squares) & np.isfinite(kurtosis)
    weight = 1 / np.maximum(2 + kurtosis[usable], 1)
    dispersion, df = float(weight @ squares[usable] / weight.sum()), 2 * float(weight.sum())
    df *= 1 - part.df / len(part.eta)
    return worst([ResidualTest(dispersion, float(special.chdtrc(df, df * dispersion)))], 1.2)
