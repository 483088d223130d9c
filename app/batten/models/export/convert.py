"""From a saved model to its formula."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from batten.arrays import Floats
from batten.data.table import ColumnType, label_of
from batten.design.inputs import Inputs
from batten.design.terms.term import Term
from batten.errors import BattenError
from batten.models.adaptive_predictor import AdaptivePredictor
from batten.models.equation import SavedModel
from batten.models.export import limits
from batten.models.export.curves import spline_curve
from batten.models.export.formula import (
    ColumnFunction,
    Hinge,
    LinkExpression,
    Lookup,
    ModelExpression,
    Piecewise,
    Power,
    Summand,
)
from batten.models.export.terms import TermWriter, key_of, reach
from batten.models.predictors import CurvePredictor, LinearPredictor, Predictor, TermsPredictor
from batten.solvers.mars import hinges


# What overflows is refused, once it is among the formula's numbers.
@np.errstate(all="ignore")
def convert(model: SavedModel, most_numbers: int) -> ModelExpression:
    limits.require(len(model.equations), limits.GROUPS, "groups")
    offset = [] if model.offset is None else [Summand(1.0, [Power(model.offset, 0.0, 1.0)])]
    links, count = [], 0
    for equation in model.equations:
        links.append(link := _link(equation.predictor, model.types, offset))
        count += len(numbers := _numbers(link))
        limits.require(count, most_numbers, "or more numbers in this format")
        if not np.isfinite(numbers).all():
            raise BattenError("The model's coefficients overflow as code. Rescale its columns, or export it as JSON.")
    group = None
    if model.by is not None:
        keys = (key_of(label_of(equation.level), model.types[model.by]) for equation in model.equations)
        group = Lookup.of(model.by, {key: place for place, key in enumerate(keys)})
    used = {model.by, *(factor.column for link in links for factor in link.factors)}
    return ModelExpression(model, {name: kind for name, kind in model.types.items() if name in used}, links, group)


def _link(predictor: Predictor, types: Mapping[str, ColumnType], offset: list[Summand]) -> LinkExpression:
    if isinstance(predictor, CurvePredictor):
        curve, thinned = spline_curve(predictor)
        return LinkExpression(predictor.trend.level, [Summand(1.0, [curve]), *offset], thinned)
    if isinstance(predictor, TermsPredictor):
        level, slopes = predictor.linear.coefficients[0], predictor.linear.coefficients[1:]
        centre = np.concatenate([np.empty(0), *predictor.centres])
        parts = _of_terms(TermWriter(types, stable=True, sparse=False), predictor.terms, slopes, centre)
    elif isinstance(predictor, LinearPredictor):
        level, expansion = predictor.level, TermWriter(types, predictor.stable, sparse=True)
        parts = _of_terms(expansion, predictor.terms, predictor.slopes, predictor.centre)
    elif isinstance(predictor, AdaptivePredictor) and isinstance(predictor.model, hinges.Hinges):
        level, parts = predictor.model.level, _of_hinges(predictor.model, predictor.inputs, types)
    else:
        raise BattenError("A model made of trees cannot be exported as code or a spreadsheet. Export it as JSON.")
    summands = [*parts, *offset]
    constant = level + sum(one.coefficient for one in summands if not one.factors)
    return LinkExpression(constant, [one for one in summands if one.factors])


def _of_terms(expansion: TermWriter, terms: Sequence[Term], slopes: Floats, centre: Floats) -> Iterator[Summand]:
    end = 0
    for term in terms:
        start, end = end, end + len(term.names)
        yield from expansion.summands(term, slopes[start:end], centre[start:end])


def _of_hinges(model: hinges.Hinges, inputs: Inputs, types: Mapping[str, ColumnType]) -> Iterator[Summand]:
    numbers, expansion = inputs.numbers, TermWriter(types, stable=False, sparse=True)

    def factor(one: hinges.HingeFactor) -> ColumnFunction:
        row, knot = one.column, float(one.knot)
        if (level := inputs.levels[row]) is not None:
            term = inputs.categories[inputs.owner[row] - len(numbers.columns)]
            indicator = np.array([[float(other == level) for other in term.levels]])
            return expansion.lookup(term, hinges.evaluate((one._replace(column=0),), indicator))
        column, far = numbers.columns[row], reach(numbers.low[row], numbers.high[row], knot)
        return Power(column, knot, far) if one.kind == "linear" else Hinge(column, knot, far, one.kind == "above")

    factors = {one: factor(one) for product in model.products for one in product}
    for coefficient, product in zip(model.coefficients, model.products, strict=True):
        yield Summand(coefficient, [factors[one] for one in product])


def _numbers(link: LinkExpression) -> Floats:
    """Those of a factor count each time that it is used, since SQL writes it out each time."""
    parts: list[Floats | list[float]] = [[link.constant], [summand.coefficient for summand in link.summands]]
    for factor in (factor for summand in link.summands for factor in summand.factors):
        if isinstance(factor, Piecewise):
            parts += [factor.breaks, factor.pieces.ravel()]
        elif isinstance(factor, Lookup):
            parts.append(list(factor.values.values()))
    return np.concatenate(parts)
