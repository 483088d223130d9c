"""What is tested and reported of each term of a model of classes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.design.terms.columns import Indicators
from batten.design.terms.term import Term
from batten.inference.bands import Bands
from batten.inference.noise.wald import robust_test
from batten.inference.term_tests import curvature_test
from batten.methods.additive.classes.fit import FittedClasses
from batten.methods.additive.classes.result import ClassCoefficient, ClassTerm, OddsRatio
from batten.methods.additive.result import Coefficient, WaldTest


def _to_shown(term: Term) -> Floats:
    """From coefficients of the stable basis to a constant and those that the user asked for."""
    size = len(term.names)
    return np.array([term.convert(unit) for unit in np.eye(size)]).reshape(size, size + 1)


@dataclass(frozen=True)
class ClassTerms:
    fit: FittedClasses
    bands: Bands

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

    def _intervals(self, names: list[str], value: Floats, errors: Floats) -> list[Coefficient]:
        """A column that was left out has no error, and no estimate."""
        variance = (errors**2).sum(axis=0)
        value, variance = (np.where(variance == 0, np.nan, own) for own in (value, variance))
        found = zip(names, value, *self.bands.around(value, variance), strict=True)
        return [Coefficient(name=name, estimate=b, se=se, lower=low, upper=high) for name, b, se, low, high in found]

    def _coefficients(self, i: int) -> list[ClassCoefficient]:
        predictor, term, span = self.fit.predictor, self.fit.model.terms[i], self.fit.layout.spans[i]
        both = np.concatenate([predictor.slopes[None], predictor.slope_roots])[..., span.start - 1 : span.stop - 1]
        both, ordered = both @ _to_shown(term)[:, 1:], self.fit.family.ordered
        both = both if ordered else both[:, 1:] - both[:, :1]
        found = []
        for k, level in enumerate([None] if ordered else self.fit.family.levels[1:]):
            for one in self._intervals(list(term.names), both[0, k], both[1:, k]):
                ratio, low, high = np.exp(np.array([one.estimate, one.lower, one.upper], dtype=float))
                odds_ratio = OddsRatio(estimate=ratio, lower=low, upper=high)
                found.append(ClassCoefficient(**dict(one), level=level, odds_ratio=odds_ratio))
        return found

    def describe(self, i: int) -> ClassTerm:
        term = self.fit.predictor.design.terms[i]
        plain = isinstance(term, Indicators) or (len(term.names) == 1 and not term.penalties)
        random = next(iter(term.randoms), None)
        return ClassTerm(
            name=term.name,
            columns=list(term.inputs),
            df=float(self.fit.linear.df[self.fit.span(i)].sum()),
            test=self._test(i),
            baseline=term.levels[0] if isinstance(term, Indicators) else None,
            coefficients=self._coefficients(i) if plain else None,
            sd=float(np.sqrt(random.variance) / random.scale) if random else None,
            level_count=len(random.group.levels) if random else None,
        )

    def cuts(self) -> list[Coefficient]:
        """As R's `polr` gives them: for columns that are not centred."""
        predictor, levels = self.fit.predictor, self.fit.family.levels
        pairs = zip(predictor.design.terms, predictor.design.centres, strict=True)
        at_zero = np.concatenate([_to_shown(term)[:, 0] - centre for term, centre in pairs])
        value = predictor.intercepts + predictor.slopes @ at_zero
        errors = predictor.root[:, : predictor.link_count] + predictor.slope_roots @ at_zero
        return self._intervals([f"{low}|{high}" for low, high in pairwise(levels)], -value, errors)
