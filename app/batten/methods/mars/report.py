"""The report of MARS."""

from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.design.inputs import Inputs
from batten.design.terms.knots import written
from batten.methods.adaptive.report import AdaptiveReport, shares, size_validation
from batten.methods.adaptive.result import MarsFactor, MarsFit, MarsSize, MarsTerm
from batten.methods.mars.fit import FittedMars
from batten.solvers.glm.linear_fit import triangle_of
from batten.solvers.mars.hinges import HingeFactor, HingeProduct
from batten.solvers.mars.search import rise_without


class MarsReport(AdaptiveReport):
    schema = MarsFit
    fit: FittedMars

    @cached_property
    def _triangle(self) -> Floats:
        y, w = self.fit.working
        return triangle_of(self.fit.mars.basis(self.fit.predictor.model.products), w, y)

    def _worth(self) -> Floats:
        inputs = self.fit.frame.inputs
        holders: list[list[int]] = [[] for _ in inputs.columns]
        for place, one in enumerate(self.fit.predictor.model.products, 1):
            for factor in one:
                holders[inputs.owner[factor.column]].append(place)
        return np.array([rise_without(self._triangle, own) if own else 0.0 for own in holders])

    def _fields(self) -> dict[str, Any]:
        fit, model = self.fit, self.fit.predictor.model
        worth = shares(np.array([rise_without(self._triangle, [place + 1]) for place in range(fit.size)]))
        terms = zip(model.products, model.coefficients, worth, strict=True)
        return super()._fields() | {
            "df": fit.df,
            "intercept": model.level,
            "terms": [_term(fit.frame.inputs, *parts, fit.frame.table.times) for parts in terms],
            "sizes": [MarsSize(size=size, df=one.df, rss=one.rss, gcv=one.gcv) for size, one in enumerate(fit.pruned)],
            "cv": size_validation(fit.validation, range(len(fit.pruned))),
        }


def _term(inputs: Inputs, product: HingeProduct, coefficient: float, share: float, times: frozenset[str]) -> MarsTerm:
    names, factors = zip(*(_factor(inputs, factor, times) for factor in product), strict=True)
    return MarsTerm(name=" × ".join(names), coefficient=coefficient, factors=list(factors), share=share)


def _factor(inputs: Inputs, factor: HingeFactor, times: frozenset[str]) -> tuple[str, MarsFactor]:
    row, kind, knot = factor
    column, level = inputs.columns[inputs.owner[row]], inputs.levels[row]
    if level is not None:
        return f"{column}={level}", MarsFactor(column=column, kind="category", levels=[level])
    place = written(knot, inputs.kinds[row], column in times)
    shifted = f"{column} + {place[1:]}" if place.startswith("-") else f"{column} − {place}"
    name = {"above": f"({shifted})₊", "below": f"({place} − {column})₊", "linear": f"({shifted})" if knot else column}
    return name[kind], MarsFactor(column=column, kind=kind, knot=inputs.cell(row, knot))
