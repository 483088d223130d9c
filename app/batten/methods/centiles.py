"""The centiles of a fit, with their check."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten.arrays import Ints
from batten.design.frame.model_frame import ModelFrame
from batten.inference.answers import BandedCurve
from batten.inference.centiles.check import ShareCheck
from batten.inference.centiles.fan import Fan
from batten.inference.centiles.fitting import LawRows
from batten.inference.centiles.learning import MOST_LEVELS, Followed, learn_fan
from batten.inference.centiles.new_rows import of_population
from batten.inference.centiles.surfaces import CentileInputs
from batten.inference.noise.row_noise import RowNoise
from batten.inference.residuals import Residuals
from batten.models.predictors import BandedPredictor
from batten.models.term_predictors import TermsPredictor
from batten.results.centiles import CentileCheck
from batten.results.common import Centile


@dataclass(frozen=True)
class FittedCentiles:
    fan: Fan
    check: CentileCheck


def _followed(predictor: BandedPredictor, df: float) -> Followed:
    """A model of one number lends nothing but that column, so that too stiff a curve does not bend its centiles."""
    if not isinstance(predictor, TermsPredictor):
        return Followed(predictor.columns, [], {}, False, df)
    fixed = [term for term in predictor.terms if not term.randoms]
    categories = {one.column: one for term in fixed for one in term.categories}
    curves = sorted((one for term in predictor.terms for one in term.curves), key=lambda one: one.space.is_line)
    numbers = list(dict.fromkeys(one.column for one in curves if one.column not in categories))
    own = {column: [one for one in curves if one.column == column] for column in numbers}
    cycles = {column: (0.0, period) for column, (one, *more) in own.items() if (period := one.space.cycle) and not more}
    several = len(curves) + len(categories) > 1 or any(len(one.levels) > MOST_LEVELS for one in categories.values())
    # The df of other terms says nothing of the knots that the leading column needs.
    df = min(df, 10) if several or predictor.optional else df
    return Followed(numbers, list(categories.values()), cycles, several, df)


def _clusters(predictor: BandedPredictor, sample: ModelFrame, noise: RowNoise | None) -> Ints | None:
    """Subjects, the levels of a random term, or runs of a series."""
    if noise is not None and noise.subjects is not None:
        return noise.subjects.codes
    if predictor.optional:
        return sample.table.levels(predictor.optional[0])[1]
    if noise is not None and noise.series is not None:
        return np.argsort(noise.series.order) // int(np.sqrt(sample.table.rows) / 2 + 1)
    return None


@np.errstate(all="ignore")
def fit_centiles(
    centiles: Sequence[float],
    predictor: BandedPredictor,
    sample: ModelFrame,
    noise: RowNoise | None,
    residuals: Residuals,
    df: float,
) -> FittedCentiles:
    own, n, followed = sample.likelihood, sample.table.rows, _followed(predictor, df)
    link = predictor.link(of_population(sample.table, predictor.optional))
    covariates = CentileInputs(sample.table, link, np.zeros(n) if own.offset is None else own.offset, own.w)
    leverage = np.nan_to_num(residuals.leverage) if followed.link and not predictor.optional else np.zeros(n)
    clusters = _clusters(predictor, sample, noise)
    fan, counts = learn_fan(LawRows(covariates, own.y, np.ones(n), leverage, clusters), sample.family, followed)
    check = ShareCheck(sample.table, predictor.along, own.y, counts, clusters)
    return FittedCentiles(fan, check.of(centiles, fan.values(centiles, covariates)))


def centile_lines(
    fitted: FittedCentiles, predictor: BandedPredictor, curve: BandedCurve, weight: float
) -> list[Centile]:
    """Along a curve's grid, at an offset of 0."""
    assert curve.rows is not None
    centiles, n = [one.centile for one in fitted.check.shares], curve.rows.rows
    link = predictor.link(of_population(curve.rows, predictor.optional))
    lines = fitted.fan.values(centiles, CentileInputs(curve.rows, link, np.zeros(n), np.full(n, weight)))
    return [Centile(centile=centile, values=line.tolist()) for centile, line in zip(centiles, lines, strict=True)]
