"""Warns when a band is not to be trusted, and describes the residuals."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from batten.arrays import Floats, Ints
from batten.design.frame.model_frame import ModelFrame
from batten.errors import Notice, quoted
from batten.inference import residuals as checks
from batten.inference.answers import CurveRequest
from batten.inference.residuals import Axis, Residuals
from batten.results.answers import Calibration, Check, Diagnostics, Quantiles

_SHOWN, _EXTREMES = 2000, 50


def diagnose(
    request: CurveRequest,
    sample: ModelFrame,
    residuals: Residuals,
    axes: dict[str, Axis],
    order: Ints | None = None,
    categories: dict[str, Ints] | None = None,
) -> Diagnostics | None:
    """`axes` are the columns that the model draws curves along. `order` gives each residual's row of the sample."""
    names, x, codes = [*axes, *(categories or {})], list(axes.values()), list((categories or {}).values())
    found = (
        checks.autocorrelation(residuals, x),
        checks.uneven_spread(residuals, x, codes),
        checks.overdispersion(residuals),
    )
    if all(warning.code != "separation" for warning in sample.warnings):
        sample.warnings.extend(warnings_of(names, *found))
    if not request.diagnostics:
        return None
    rows = _shown(residuals)
    numbers = sample.table.places(rows if order is None else order[rows]) + 1
    rows = rows[np.argsort(numbers)]
    serial, spread, dispersion = (Check(size=check.size, p_value=check.p_value) for check in found)
    return Diagnostics(
        row=np.sort(numbers).tolist(),
        fitted=residuals.mean[rows].tolist(),
        residual=residuals.deviance[rows].tolist(),
        leverage=residuals.leverage[rows].tolist(),
        quantiles=_quantiles(residuals),
        calibration=_calibration(residuals, request.coverage) if request.family == "binomial" else None,
        autocorrelation=serial,
        uneven_spread=spread,
        overdispersion=dispersion,
    )


def warnings_of(
    names: Sequence[str], serial: checks.ResidualTest, spread: checks.ResidualTest, dispersion: checks.ResidualTest
) -> list[Notice]:
    warnings = []
    if serial.failed:
        message = (
            f"Neighbouring residuals along {quoted(names[serial.axis])} are correlated ({serial.size:.2f}). Either the "
            "noise is, or the curve misses some of the pattern. The band is too narrow, and an automatic choice of "
            "smoothness follows the noise."
        )
        warnings.append(Notice(code="autocorrelation", message=message))
    if spread.failed:
        along = quoted(names[spread.axis]) if spread.axis < len(names) else "the fit"
        message = (
            f"The spread of the residuals changes with {along}, by a factor of {spread.size:.2g}. The band is too "
            "narrow where they are wide, and too wide elsewhere. Try weights, or the logarithm of the response."
        )
        warnings.append(Notice(code="uneven-spread", message=message))
    if dispersion.failed:
        message = (
            f"The counts vary {dispersion.size:.3g} times as much as the family allows, so the band should be about "
            f"{np.sqrt(dispersion.size):.2g} times as wide, and p-values are too small."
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
    likelihood, mean = residuals.likelihood, residuals.mean
    w, count = likelihood.w, np.round(likelihood.w * likelihood.y)
    whole = np.allclose(count, w * likelihood.y, atol=1e-3) and (likelihood.family == "poisson" or not (w % 1).any())
    if likelihood.family == "gaussian" or not whole:
        return residuals.deviance
    if likelihood.family == "poisson":
        below, up_to = (special.gammaincc(count + step, w * mean) for step in (0, 1))
    else:
        below, up_to = (special.betaincc(count + step, w - count + 1 - step, mean) for step in (0, 1))
        up_to[count == w] = 1
    below[count == 0] = 0
    found = special.ndtri(below + (up_to - below) * np.random.default_rng(0).uniform(size=len(w)))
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
    parts = {
        "predicted": predicted,
        "observed": observed,
        "lower": centre - reach,
        "upper": centre + reach,
        "trials": trials,
    }
    return Calibration(**{name: values.tolist() for name, values in parts.items()})
