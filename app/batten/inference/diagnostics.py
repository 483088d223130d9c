"""Warns when a band is not to be trusted, and describes the residuals."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import cast

import numpy as np
from scipy import special

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.digits import rough
from batten.errors import Notice, quoted
from batten.inference.residuals import (
    MATTERS_SPREAD,
    Axis,
    Residuals,
    ResidualTest,
    autocorrelation,
    overdispersion,
    uneven_spread,
    worst,
)
from batten.results.answers import Calibration, Check, Diagnostics, Quantiles

_SHOWN, _EXTREMES = 2000, 50
UNEXPLAINED = "autocorrelation", "uneven-spread", "overdispersion"


@dataclass(frozen=True)
class ResidualChecks:
    """`axes` are the columns that the model draws curves along. If the residuals are sorted along the one axis,
    `order` gives each one's row of the table. The `excused` warnings are about what the noise model makes harmless.
    `squared` is as in `uneven_spread`."""

    residuals: Residuals
    axes: dict[str, Axis]
    categories: dict[str, Ints] = field(default_factory=dict)
    order: Ints | None = None
    excused: Collection[str] = ()
    squared: bool = False

    @cached_property
    def serial(self) -> ResidualTest:
        return autocorrelation(self.residuals, list(self.axes.values()))

    @cached_property
    def spreads(self) -> list[ResidualTest]:
        """Along each axis, then between the levels of each category, and last along the fit."""
        return uneven_spread(self.residuals, list(self.axes.values()), list(self.categories.values()), self.squared)

    @cached_property
    def dispersion(self) -> ResidualTest:
        return overdispersion(self.residuals)

    @property
    def _tests(self) -> tuple[ResidualTest, ResidualTest, ResidualTest]:
        spreads = self.spreads if self.residuals.likelihood.family.has_scale else []
        return self.serial, worst(spreads, MATTERS_SPREAD), self.dispersion

    @property
    def warnings(self) -> list[Notice]:
        found = warnings_of([*self.axes, *self.categories], *self._tests)
        return [one for one in found if one.code not in self.excused]

    def in_table_order(self) -> "ResidualChecks":
        return self if self.order is None else self._reordered

    @cached_property
    def _reordered(self) -> "ResidualChecks":
        order = cast(Ints, self.order)
        if order[0] == 0 and (order[1:] > order[:-1]).all():
            return ResidualChecks(self.residuals, self.axes)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        axes = {name: Axis(axis.x[places], order) for name, axis in self.axes.items()}
        return ResidualChecks(self.residuals.take(places), axes)

    def describe(self, table: Table, coverage: float) -> Diagnostics:
        residuals, rows = self.residuals, _shown(self.residuals)
        numbers = table.places(rows if self.order is None else self.order[rows]) + 1
        rows = rows[np.argsort(numbers)]
        serial, spread, dispersion = (Check(size=test.size, p_value=test.p_value) for test in self._tests)
        return Diagnostics(
            row=np.sort(numbers).tolist(),
            fitted=residuals.mean[rows].tolist(),
            residual=residuals.deviance[rows].tolist(),
            leverage=residuals.leverage[rows].tolist(),
            quantiles=_quantiles(residuals),
            calibration=_calibration(residuals, coverage) if residuals.likelihood.family.binary else None,
            autocorrelation=serial,
            uneven_spread=spread,
            overdispersion=dispersion,
        )


def warnings_of(
    names: Sequence[str], serial: ResidualTest, spread: ResidualTest, dispersion: ResidualTest
) -> list[Notice]:
    warnings = []
    if serial.failed:
        message = (
            f"Neighbouring residuals along {quoted(names[serial.axis])} are correlated ({min(serial.size, 0.99):.2f}). "
            "Either the "
            "noise is, or the curve misses some of the pattern. The band is too narrow, and an automatic choice of "
            "smoothness follows the noise."
        )
        warnings.append(Notice(code="autocorrelation", message=message))
    if spread.failed:
        along = quoted(names[spread.axis]) if spread.axis < len(names) else "the fit"
        message = (
            f"The spread of the residuals changes with {along}, by a factor of {rough(spread.size, 2)}. The band is "
            "too narrow where they are wide, and too wide elsewhere."
        )
        warnings.append(Notice(code="uneven-spread", message=message))
    if dispersion.failed:
        message = (
            f"The counts vary {rough(dispersion.size)} times as much as the family allows, so the band should be about "
            f"{rough(np.sqrt(dispersion.size), 2)} times as wide, and p-values are too small."
        )
        warnings.append(Notice(code="overdispersion", message=message))
    return warnings


def _shown(residuals: Residuals) -> Ints:
    n = len(residuals.eta)
    if n <= _SHOWN:
        return np.arange(n)
    sizes = np.nan_to_num(np.abs(residuals.deviance)), residuals.leverage
    extremes = [np.argpartition(size, -_EXTREMES)[-_EXTREMES:] for size in sizes]
    return np.unique(
        np.concatenate([*extremes, np.random.default_rng(0).choice(n, _SHOWN - 2 * _EXTREMES, replace=False)])
    )


def _quantile_residuals(residuals: Residuals) -> Floats:
    """Dunn and Smyth's, where the response is a whole count."""
    if (tails := residuals.likelihood.family.count_tails(residuals.likelihood, residuals.mean)) is None:
        return residuals.deviance
    below, up_to = tails
    found = special.ndtri(below + (up_to - below) * np.random.default_rng(0).uniform(size=len(below)))
    return np.where(np.isfinite(found), found, residuals.deviance)


def _quantiles(residuals: Residuals) -> Quantiles:
    observed = _quantile_residuals(residuals)
    observed = np.sort(observed[np.isfinite(observed)])
    n = len(observed)
    # Even on the normal scale, so that both tails keep every point.
    ranks = np.arange(n)
    if n > _SHOWN:
        ranks = np.unique((n * special.ndtr(np.linspace(-1, 1, _SHOWN) * special.ndtri(1 - 0.25 / n))).astype(np.int64))
    return Quantiles(expected=special.ndtri((ranks + 0.5) / n).tolist(), observed=observed[ranks].tolist())


def _calibration(residuals: Residuals, coverage: float) -> Calibration:
    mean, likelihood = residuals.mean, residuals.likelihood
    groups = int(np.clip(len(mean) // 10, 2, 10))
    group = np.unique(np.searchsorted(np.quantile(mean, np.arange(1, groups) / groups), mean), return_inverse=True)[1]
    trials = np.bincount(group, likelihood.w)
    predicted, observed = (np.bincount(group, likelihood.w * values) / trials for values in (mean, likelihood.y))
    pad = special.ndtri((1 + coverage) / 2) ** 2 / trials
    centre, reach = (observed + pad / 2) / (1 + pad), np.sqrt(pad * (observed * (1 - observed) + pad / 4)) / (1 + pad)
    parts = predicted, observed, centre - reach, centre + reach, trials
    return Calibration(**{name: values.tolist() for name, values in zip(Calibration.model_fields, parts, strict=True)})
