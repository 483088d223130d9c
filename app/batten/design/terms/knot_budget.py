"""How many knots the smooths of a model may have between them."""

from collections.abc import Sequence

from batten.design.terms.simple_specs import BaseTermSpec
from batten.design.terms.term import Term

# A third of the rows, up to this many, stay free to show the noise. With none, REML may interpolate, and then no
# band has any width that could be estimated.
_SPARE_ROWS = 10
# Smooths become straight lines only if three knots each would leave fewer rows free than this.
_FEWEST_SPARE = 2


def bearable(specs: Sequence[BaseTermSpec], terms: Sequence[Term], rows: int) -> dict[int, BaseTermSpec]:
    """The terms that must have fewer knots, by their place. Those with the most give way first."""
    pairs = list(zip(specs, terms, strict=True))

    def spare(knots: int) -> float:
        return rows - 1 - sum(spec.most_df(term, knots) for spec, term in pairs)

    most = max((len(curve.knots) for term in terms if term.penalties for curve in term.curves), default=0)
    wanted = min(rows / 3, _SPARE_ROWS)
    knots = next((k for k in range(most, 3, -1) if spare(k) >= wanted), 3)
    if spare(knots) < _FEWEST_SPARE and spare(2) > 0:
        knots = 2
    fewer = [i for i, (spec, term) in enumerate(pairs) if spec.most_df(term, knots) < spec.most_df(term, most)]
    return {i: specs[i].with_knots(knots) for i in fewer}
