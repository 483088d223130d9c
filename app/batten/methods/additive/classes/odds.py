"""Whether each term has the same effect at every cut between the grades."""

import numpy as np

from batten.arrays import Floats
from batten.errors import Notice, listed
from batten.families import FOR_LABELS
from batten.inference.term_tests import ratio_test
from batten.methods.additive.classes.noise import ClassNoise
from batten.methods.additive.classes.result import OddsTest, ProportionalOdds, TermOddsTest
from batten.methods.additive.classes.solving import ClassEstimate
from batten.methods.additive.model import AdditiveModel
from batten.methods.additive.terms_fit import TermsLayout
from batten.solvers.additive.proportional_odds import OddsScores

_MOST_SLOPES = 1500
# With many rows any departure is significant, so it must also move this much of a row's probability.
_LEVEL, _MATTERS = 0.01, 0.03


def _tested(layout: TermsLayout, solution: ClassEstimate, span: slice) -> Floats:
    """A term's unpenalised columns, and its two gentlest bends for each penalty. They do not depend on the fit,
    so a bend that goes opposite ways at two cuts is found too."""
    penalties, places = layout.diagonals[:, span], np.arange(span.start, span.stop)
    total, count = penalties.sum(axis=0), 2 * penalties.any(axis=1).sum()
    chosen = np.argsort(total, kind="stable")[: (total == 0).sum() + count]
    return solution.problem.columns.take(places[chosen]).matrix()


def odds_check(
    model: AdditiveModel, layout: TermsLayout, solution: ClassEstimate, noise: ClassNoise
) -> ProportionalOdds | None:
    """Separated grades have too little information for it."""
    spans = {i: span for i, span in layout.spans.items() if not (model.terms[i].randoms or model.constant[i])}
    gaps = solution.problem.likelihood.family.link_count - 1
    if solution.separated or not gaps:
        return None
    parts = [_tested(layout, solution, span) for span in spans.values()]
    ends = np.cumsum([0, *map(len, parts)])
    if not 0 < ends[-1] * gaps <= _MOST_SLOPES:
        return None
    scores = OddsScores(solution.problem, solution.trial, np.vstack(parts), noise.units)

    def test(start: int, end: int) -> OddsTest:
        statistic, df, shift = scores.departure(np.arange(start, end))
        p_value = ratio_test(statistic, df, 1.0, df * noise.residual_df if df else np.inf)
        return OddsTest(statistic=statistic, df=df, p_value=p_value, shift=shift)

    terms = [TermOddsTest(name=model.terms[i].name, **dict(test(*ends[k : k + 2]))) for k, i in enumerate(spans)]
    return ProportionalOdds(terms=terms, **dict(test(0, ends[-1])))


def _fails(test: OddsTest, level: float) -> bool:
    return test.p_value is not None and test.p_value < level and (test.shift or 0.0) >= _MATTERS


def odds_warnings(odds: ProportionalOdds | None) -> list[Notice]:
    if odds is None:
        return []
    names = [term.name for term in odds.terms if _fails(term, _LEVEL / len(odds.terms))]
    if not (names or _fails(odds, _LEVEL)):
        return []
    message = (
        f"The effects of {listed(names) if names else 'the terms'} differ between the lower classes and the higher, so "
        f"about {odds.shift or 0:.0%} of a row's probability is put in the wrong classes. "
        f"Check the order of 'levels', or use the family '{FOR_LABELS}', which gives each class its own effects."
    )
    return [Notice(code="odds-not-proportional", message=message)]
