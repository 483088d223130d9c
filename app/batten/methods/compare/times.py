"""Forecasts of the time to an event, which are scored against the risk sets of all the rows."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from batten.arrays import Flags, Floats
from batten.data.table import Table
from batten.families.partial_likelihood import PartialLikelihood
from batten.methods.compare.forecasts import Forecasts
from batten.methods.compare.result import Concordance, Measure
from batten.models.predictors import Predictor
from batten.models.term_predictors import TermsPredictor
from batten.selection.scores import held_out_mean
from batten.solvers.cox.held_out import HeldOutTimes
from batten.threads import blocks

_BLOCK_CELLS = 2_000_000


def log_hazards(predictor: Predictor, table: Table) -> Floats:
    """Up to a level for each stratum. A term that the strata fix leaves that open, and with it the link itself."""
    if not isinstance(predictor, TermsPredictor):
        return predictor.link(table)
    parts = blocks(table.rows, max(_BLOCK_CELLS // predictor.width, 1))
    rows = (predictor.joint_rows(table.take(np.arange(part.start, part.stop))) for part in parts)
    return np.concatenate([some @ predictor.joint.coefficients for some in rows])


class TimeForecasts(Forecasts):
    """Each has the link of every row, fitted or not."""

    @property
    def lost(self) -> Flags:
        return np.asarray(np.any([np.isnan(one.link) for one in self.each], axis=0))

    def _judged(self, scored: Flags) -> Iterator[tuple[HeldOutTimes, Floats]]:
        own, places = cast(PartialLikelihood, self.response.rows).take(scored), np.cumsum(scored) - 1
        for rows, one in zip(self.folds, self.each, strict=True):
            if (kept := scored[rows]).any():
                yield HeldOutTimes(own, places[rows[kept]]), one.link[scored]

    def totals(self, scored: Flags, measure: Measure) -> Floats:
        return np.array([fold.deviance(eta) for fold, eta in self._judged(scored)])

    def sizes(self, scored: Flags, measure: Measure) -> Floats:
        w = self.response.rows.w * scored
        return np.array([w[rows].sum() for rows in self.folds if scored[rows].any()])

    def concordance(self, scored: Flags) -> Concordance:
        """Its error is from the spread of the folds, and so allows for whatever they keep together."""
        concordant, comparable = np.array([fold.pairs(eta) for fold, eta in self._judged(scored)]).T
        some, folds = comparable > 0, (concordant / comparable).tolist()
        if some.sum() < 2:
            return Concordance(mean=concordant.sum() / comparable.sum(), se=None, folds=folds)
        mean, se = held_out_mean(concordant[some, None], comparable[some])
        return Concordance(mean=mean[0], se=se[0], folds=folds)
