"""The coefficient of every unpenalised column, in the basis that was asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.design.terms.columns import Indicators
from batten.design.terms.products import Product
from batten.design.terms.term import Term
from batten.inference.bands import Bands
from batten.methods.additive.classes.fit import FittedClasses
from batten.methods.additive.fit import FittedAdditive
from batten.methods.additive.model import AdditiveModel
from batten.methods.additive.result import Coefficient, TestedCoefficient

INTERCEPT, CUTS = "(Intercept)", "(Cuts)"
_NUMBERS = "estimate", "se", "lower", "upper", "statistic", "p_value"


@dataclass(frozen=True)
class _Shown:
    """`values` have a link's coefficients in their first row, and a root of their covariance in the rest."""

    bands: Bands
    tested: bool = True
    level: str | None = None

    def rows(self, term: str, names: Sequence[str], values: Floats) -> Iterator[TestedCoefficient]:
        """A column that was left out has no error, and no estimate."""
        variance = (values[1:] ** 2).sum(axis=0)
        estimate, variance = (np.where(variance == 0, np.nan, own) for own in (values[0], variance))
        se, lower, upper = self.bands.around(estimate, variance)
        p = 2 * special.stdtr(self.bands.residual_df, -np.abs(estimate / se)) if self.tested else np.nan * se
        for name, *numbers in zip(names, estimate, se, lower, upper, estimate / se, p, strict=True):
            yield TestedCoefficient(term=term, name=name, level=self.level, **dict(zip(_NUMBERS, numbers, strict=True)))


class _Fitted(NamedTuple):
    term: Term
    centre: Floats
    values: Floats


def _names(term: Term) -> Sequence[str]:
    if not isinstance(term, Product):
        return [term.names[0].removesuffix("[1]")] if len(term.names) == 1 and term.curves else term.names
    return [":".join(parts) for parts in product(*map(_names, term.members))][term.skip :]


def _change(term: Term) -> Floats:
    """Each stable column as a constant and the shown ones."""
    size = len(term.names)
    return np.array([term.convert(unit) for unit in np.eye(size)]).reshape(size, size + 1)


def _name_among(member: Term, terms: Sequence[Term]) -> str:
    """A product's member need not have the name of the model's term that it repeats."""
    wanted = member.stored() | {"name": ""}
    return next(
        (one.name for one in terms if one.inputs == member.inputs and one.stored() | {"name": ""} == wanted), ""
    )


def _shares(term: Term, terms: Sequence[Term]) -> Iterator[tuple[str | None, Floats]]:
    """What its stable columns hold of each term's shown ones, its own first. None is the intercept."""
    if isinstance(term, Product) and term.nested:
        (first, a), (second, b) = ((_name_among(member, terms), _change(member)) for member in term.members)
        own, constant = slice(1, None), slice(1)
        parts = (term.name, own, own), (first, own, constant), (second, constant, own), (None, constant, constant)
        yield from ((name, np.asarray(np.kron(a[:, i], b[:, j]), np.float64)) for name, i, j in parts)
    else:
        change = _change(term)
        yield from [(term.name, change[:, 1:]), (None, change[:, :1])]


def _converted(intercept: Floats, parts: Sequence[_Fitted]) -> dict[str | None, Floats]:
    """By term. Those that take in one of their term's columns that was left out are NaN."""
    shown: dict[str | None, Floats] = {None: intercept[:, None]}
    terms = [part.term for part in parts]
    for term, centre, values in parts:
        shown[None] = shown[None] - (values @ centre)[:, None]
        for name, share in _shares(term, terms):
            lost = (share[~values[1:].any(axis=0)] != 0).any(axis=0) & (name == term.name)
            shown[name] = shown.get(name, 0.0) + np.where(lost, np.nan, values @ share)
    return shown


def _unpenalised(model: AdditiveModel, i: int) -> bool:
    """A smooth that is down to two knots has no penalty left, and still no coefficients to show."""
    return not model.specs[i].penalised and bool(model.terms[i].names)


def coefficient_table(fit: FittedAdditive, bands: Bands, tested: bool) -> list[TestedCoefficient]:
    """Penalised terms stay centred, so the intercept is where they are at their means and all else is 0."""
    model, linear = fit.model, fit.checks.fit.linear
    values = np.vstack([linear.coefficients, linear.root])
    spans = {i: span for i, span in fit.chosen.spans.items() if _unpenalised(model, i)}
    parts = [_Fitted(model.terms[i], model.centres[i], values[:, span]) for i, span in spans.items()]
    shown = _converted(values[:, 0], parts)
    found = [] if fit.frame.family.censored else list(_Shown(bands, tested).rows(INTERCEPT, [INTERCEPT], shown[None]))
    for (term, *_), span in zip(parts, spans.values(), strict=True):
        own = _Shown(replace(bands, residual_df=fit.checks.residual_df(span)), tested)
        found += own.rows(term.name, _names(term), shown[term.name])
    return found


def is_quoted(model: AdditiveModel, i: int) -> bool:
    """Whether a term's entry lists its coefficients. Those of a curve say little one by one."""
    term = model.terms[i]
    return not model.specs[i].penalised and (isinstance(term, Indicators | Product) or len(term.names) == 1)


def rows_of(table: Sequence[TestedCoefficient], term: str) -> list[Coefficient]:
    return [untested(one, one.name) for one in table if one.term == term]


def class_intercepts(table: Sequence[TestedCoefficient]) -> list[Coefficient]:
    return [untested(one, str(one.level)) for one in table if one.term == INTERCEPT]


def untested(one: TestedCoefficient, name: str) -> Coefficient:
    return Coefficient(name=name, estimate=one.estimate, se=one.se, lower=one.lower, upper=one.upper)


def class_coefficient_table(fit: FittedClasses, bands: Bands) -> list[TestedCoefficient]:
    """Classes with no order are each against the first. Those with one have cuts in place of an intercept."""
    predictor, levels, found = fit.predictor, fit.family.levels, list[TestedCoefficient]()
    slopes = np.concatenate([predictor.slopes[None], predictor.slope_roots])
    intercepts = np.vstack([predictor.intercepts, predictor.root[:, : predictor.link_count]])
    if fit.family.ordered:
        rows, shift = _class_rows(fit, _Shown(bands), slopes[:, 0], 0 * intercepts[:, 0])
        cuts = [f"{low}|{high}" for low, high in pairwise(levels)]
        return [*rows, *_Shown(bands).rows(CUTS, cuts, -(intercepts + shift))]
    for k, level in enumerate(levels[1:], 1):
        shown = _Shown(bands, level=level)
        rows, constant = _class_rows(fit, shown, slopes[:, k] - slopes[:, 0], intercepts[:, k] - intercepts[:, 0])
        found += [*shown.rows(INTERCEPT, [INTERCEPT], constant), *rows]
    return found


def _class_rows(
    fit: FittedClasses, how: _Shown, slopes: Floats, intercept: Floats
) -> tuple[list[TestedCoefficient], Floats]:
    design = fit.predictor.design
    parts = [
        _Fitted(design.terms[i], design.centres[i], slopes[:, span.start - 1 : span.stop - 1])
        for i, span in fit.layout.spans.items()
        if _unpenalised(fit.model, i)
    ]
    shown = _converted(intercept, parts)
    return [row for term, *_ in parts for row in how.rows(term.name, _names(term), shown[term.name])], shown[None]
