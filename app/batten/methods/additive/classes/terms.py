"""What is tested and reported of each term of a model of classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.design.terms.columns import Indicators
from batten.inference.bands import Bands
from batten.inference.noise.wald import robust_test
from batten.inference.term_tests import curvature_test
from batten.methods.additive.classes.fit import FittedClasses
from batten.methods.additive.classes.result import ClassCoefficient, ClassTerm, OddsRatio
from batten.methods.additive.coefficient_table import is_quoted, untested
from batten.methods.additive.conditioning import Conditioning
from batten.methods.additive.ratios import step_of
from batten.methods.additive.result import TestedCoefficient, WaldTest


def _odds(one: TestedCoefficient, step: float) -> OddsRatio:
    ratio, low, high = np.exp(step * np.array([one.estimate, one.lower, one.upper], dtype=float))
    return OddsRatio(estimate=ratio, lower=low, upper=high)


def _with_odds(one: TestedCoefficient, step: float | None) -> ClassCoefficient:
    odds = {"odds_ratio": _odds(one, 1), "step_odds_ratio": _odds(one, step) if step else None}
    return ClassCoefficient(**dict(untested(one, one.name)), level=one.level, step=step, **odds)


@dataclass(frozen=True)
class ClassTerms:
    fit: FittedClasses
    bands: Bands
    view: Conditioning

    @cached_property
    def _gram(self) -> Floats:
        rows, x = self.fit.solution.problem.likelihood, self.fit.solution.problem.columns
        return rows.information(x, rows.predictors(x, self.fit.linear.coefficients))

    def _test(self, i: int) -> WaldTest:
        fit, span, term = self.fit, self.fit.span(i), self.fit.model.terms[i]
        rank = float(fit.linear.test_df[span].sum())
        if term.randoms or (term.wholly_penalised and rank < 0.5):
            return self._variance_test(i)
        if rank < 0.5:
            return WaldTest(statistic=None, df=rank, p_value=None)
        root = fit.root if fit.noise.units is not None else fit.linear.root
        b, gram = fit.linear.coefficients[span], self._gram[span, span]
        statistic, p_value = robust_test(b, root[:, span], gram, rank, self.bands)
        return WaldTest(statistic=statistic, df=rank, p_value=p_value)

    def _variance_test(self, i: int) -> WaldTest:
        """That a term which is wholly penalised is 0, by the restricted likelihood ratio."""
        search, best, own = self.fit.solution.search, self.fit.solution.trial, self.fit.layout.parameters[i]
        assert search is not None
        gain = max(search.choose(best, own)[0].reml - best.reml, 0.0)
        return WaldTest(statistic=2 * gain, df=len(own), p_value=curvature_test(gain, len(own)))

    def describe(self, i: int, table: Sequence[TestedCoefficient]) -> ClassTerm:
        term = self.fit.predictor.design.terms[i]
        itself = list(term.names) == list(term.inputs) and self.view.table.types[term.inputs[0]] == "number"
        step = step_of(self.view, term.inputs[0]) if itself else None
        own = [_with_odds(one, step) for one in table if one.term == term.name]
        random = next(iter(term.randoms), None)
        return ClassTerm(
            name=term.name,
            columns=list(term.inputs),
            df=float(self.fit.linear.df[self.fit.span(i)].sum()),
            test=self._test(i),
            baseline=term.levels[0] if isinstance(term, Indicators) else None,
            main_effects=self.fit.model.specs[i].surface_mains,
            coefficients=own if is_quoted(self.fit.model, i) else None,
            sd=float(np.sqrt(random.variance) / random.scale) if random else None,
            level_count=len(random.group.levels) if random else None,
        )
