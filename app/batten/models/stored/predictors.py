"""The stored form of each kind of predictor."""

import itertools
from collections import Counter, defaultdict
from math import prod
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from batten import limits
from batten.design.inputs import Inputs
from batten.inference.compact import MOST_KNOTS, CompactCurve
from batten.inference.curves import SmoothingCurve
from batten.inference.noise.widened import WidenedCurve
from batten.models.adaptive_predictor import HingePredictor, TreePredictor
from batten.models.class_predictors import StackedPredictor
from batten.models.compact_predictor import CompactPredictor
from batten.models.predictors import CurvePredictor, Predictor
from batten.models.stored.bases import SavedSmooth
from batten.models.stored.class_terms import SavedClassTerms
from batten.models.stored.parts import (
    Matrix,
    Part,
    Positive,
    Real,
    Types,
    Vector,
    ascending,
    matrix,
    require,
    type_of,
    vector,
)
from batten.models.stored.terms import SavedColumns, SavedIndicators, SavedTerm
from batten.models.term_predictors import LinearPredictor, TermsPredictor
from batten.solvers.glm.linear_fit import LinearEstimate
from batten.solvers.mars.hinges import HingeFactor, Hinges
from batten.solvers.spline.curve import SplineCurve
from batten.solvers.spline.smoother import Knots, Smoother
from batten.solvers.trees.forest import Forest

_Index = Annotated[int, Field(ge=-1, lt=2**31)]
_FactorKind = Literal["above", "below", "linear"]
_Factor = tuple[int, _FactorKind, float]


class SavedWidening(Part):
    """The covariance is `own` times the textbook's, plus products of functions with themselves: each of `errors`, and
    the curve's distance from the one at the λ `rougher`, over `sigma`."""

    own: Real = Field(ge=0)
    errors: SavedSmooth | None
    rougher: Positive | None
    sigma: Positive

    def restore(self, trend: SmoothingCurve) -> WidenedCurve:
        errors = None if self.errors is None else self.errors.restore()
        return WidenedCurve(trend.curve, trend.level, trend.frequentist, self.own, errors, self.rougher, self.sigma)


class SavedSpline(Part):
    kind: Literal["smoothing-spline"] = "smoothing-spline"
    column: str
    knots: Vector = Field(min_length=2)
    weights: list[Positive] = Field(fail_fast=True)
    responses: Vector
    lambda_: Annotated[Real, Field(ge=0)] | None = Field(alias="lambda")
    level: Real
    band: Literal["bayesian", "frequentist"]
    widening: SavedWidening | None = None

    def restore(self, types: Types) -> Predictor:
        x = ascending(self.knots, "knots")
        w, y = vector(self.weights, len(x), "weights"), vector(self.responses, len(x), "responses")
        curve = SplineCurve(Smoother(Knots.of(x), w, y), np.inf if self.lambda_ is None else self.lambda_)
        trend = SmoothingCurve(curve, self.level, self.band == "frequentist")
        trend = trend if self.widening is None else self.widening.restore(trend)
        return CurvePredictor(self.column, type_of(self.column, types), trend)


class SavedCompact(Part):
    kind: Literal["compact-spline"] = "compact-spline"
    column: str
    knots: Vector = Field(min_length=2, max_length=MOST_KNOTS)
    values: Vector
    covariance_root: Matrix = Field(max_length=MOST_KNOTS)
    drift: Real = Field(ge=0)
    band: Literal["bayesian", "frequentist"]

    def restore(self, types: Types) -> Predictor:
        knots = ascending(self.knots, "knots")
        root = matrix(self.covariance_root, None, len(knots), "covariance_root")
        curve = CompactCurve(knots, vector(self.values, len(knots), "values"), root, self.drift)
        return CompactPredictor(self.column, type_of(self.column, types), curve, self.band == "frequentist")


class SavedAdditive(Part):
    kind: Literal["additive"] = "additive"
    terms: list[SavedTerm] = Field(max_length=2 * limits.TERMS)
    centres: Matrix
    coefficients: Vector = Field(max_length=limits.MODEL_COLUMNS + 1)
    covariance_root: Matrix
    undetermined: Matrix
    lengths: list[Positive]
    along: str | None

    def restore(self, types: Types) -> Predictor:
        terms = [term.restore(types) for term in self.terms]
        require(len(self.centres) == len(terms), "'centres' needs a list for each term")
        centres = [vector(own, len(term.names), "centres") for own, term in zip(self.centres, terms, strict=True)]
        size = 1 + sum(map(len, centres))
        require(max(len(self.covariance_root), len(self.undetermined)) <= size, "a matrix has too many rows")
        linear = LinearEstimate(
            vector(self.coefficients, size, "coefficients"),
            matrix(self.covariance_root, None, size, "covariance_root"),
            matrix(self.undetermined, None, size, "undetermined"),
            vector(self.lengths, size, "lengths"),
        )
        if self.along is not None:
            type_of(self.along, types)
        return TermsPredictor(terms, centres, linear, self.along)


class SavedLinear(Part):
    kind: Literal["linear"] = "linear"
    terms: list[SavedTerm] = Field(min_length=1)
    stable: bool
    level: Real
    centres: Vector
    slopes: Vector = Field(max_length=limits.COLUMNS)

    def restore(self, types: Types) -> Predictor:
        terms, size = [], 0
        for term in self.terms:
            terms.append(term.restore(types))
            size += len(terms[-1].names)
            require(size <= len(self.slopes), "the terms have more columns than there are 'slopes'")
        centres, slopes = vector(self.centres, size, "centres"), vector(self.slopes, size, "slopes")
        return LinearPredictor(terms, self.level, centres, slopes, self.stable)


class _SavedAdaptive(Part):
    numbers: SavedColumns
    categories: list[SavedIndicators] = Field(max_length=limits.ADAPTIVE_COLUMNS)
    level: Real

    def _inputs(self, types: Types) -> Inputs:
        numbers = self.numbers.restore(types)
        require(not any(one.baseline for one in self.categories), "a category of an adaptive model has a 'baseline'")
        categories = [one.restore(types) for one in self.categories]
        return Inputs(numbers, [types[name] for name in numbers.columns], categories)


class SavedFactor(Part):
    column: int = Field(ge=0)
    kind: _FactorKind
    knot: Real

    def parts(self, start: float) -> list[tuple[_Factor | None, float]]:
        """Factors, or None for 1, with the sizes in which they add up to this one."""
        if self.kind != "linear" or start == self.knot:
            return [((self.column, self.kind, self.knot), 1.0)]
        return [((self.column, "linear", start), 1.0), (None, start - self.knot)]


class SavedHinges(_SavedAdaptive):
    kind: Literal["hinges"] = "hinges"
    products: list[Annotated[list[SavedFactor], Field(max_length=limits.MARS_DEGREE)]]
    coefficients: Vector = Field(max_length=limits.MODEL_COLUMNS)

    def restore(self, types: Types) -> Predictor:
        inputs = self._inputs(types)
        products = [tuple(HingeFactor(one.column, one.kind, one.knot) for one in product) for product in self.products]
        require(all(one.column < len(inputs.levels) for own in products for one in own), "a hinge has no column")
        coefficients = vector(self.coefficients, len(products), "coefficients")
        return HingePredictor(inputs, Hinges(self.level, products, coefficients))

    def rounded(self) -> Self:
        """A linear factor starts at its column's least value. It is multiplied out from a round one instead."""
        starts = dict(enumerate((own := super().rounded()).numbers.low))
        sums = defaultdict[tuple[_Factor, ...], float](float, {(): self.level})
        for factors, coefficient in zip(self.products, self.coefficients, strict=True):
            for parts in itertools.product(*(one.parts(starts.get(one.column, one.knot)) for one in factors)):
                sums[tuple(sorted(one for one, _ in parts if one))] += coefficient * prod(size for _, size in parts)
        level = sums.pop(())
        products = [[SavedFactor(column=j, kind=kind, knot=knot) for j, kind, knot in key] for key in sums]
        return own.model_copy(update={"level": level, "products": products, "coefficients": list(sums.values())})

    def marks(self) -> int:
        return max(super().marks(), len(self.products))


class SavedTrees(_SavedAdaptive):
    kind: Literal["trees"] = "trees"
    roots: list[_Index] = Field(max_length=limits.TREES)
    columns: list[_Index] = Field(fail_fast=True)
    cuts: Vector
    left: list[_Index] = Field(fail_fast=True)
    right: list[_Index] = Field(fail_fast=True)
    values: Vector

    def restore(self, types: Types) -> Predictor:
        inputs, n = self._inputs(types), len(self.columns)
        require(len(self.left) == len(self.right) == n, "'left' and 'right' need an entry for each node")
        roots, column = np.array(self.roots, np.int64), np.array(self.columns, np.int64)
        children, splits = np.array([self.left, self.right], np.int64).T.copy(), np.flatnonzero(column >= 0)
        require((column < len(inputs.levels)).all(), "a split has no column")
        reached = np.concatenate([roots, children[splits].ravel()])
        whole = ((reached >= 0) & (reached < n)).all() and len(np.unique(reached)) == len(reached)
        require(whole and (children[splits] > splits[:, None]).all(), "its nodes do not form trees")
        cuts, values = vector(self.cuts, n, "cuts"), vector(self.values, n, "values")
        return TreePredictor(inputs, Forest(self.level, roots, column, cuts, np.zeros(n), children, values))

    def marks(self) -> int:
        cuts = Counter(column for column, _ in set(zip(self.columns, self.cuts, strict=True)) if column >= 0)
        return max(super().marks(), self.columns.count(-1) // max(len(self.roots), 1), *cuts.values())


class SavedStack(Part):
    kind: Literal["stacked"] = "stacked"
    parts: list[Annotated[SavedLinear | SavedTrees, Field(discriminator="kind")]] = Field(
        min_length=1, max_length=limits.CLASSES
    )
    cuts: Vector | None = Field(max_length=limits.CLASSES)

    def restore(self, types: Types) -> Predictor:
        require(self.cuts is None or len(self.parts) == 1, "'cuts' go with one part")
        cuts = None if self.cuts is None else ascending(self.cuts, "cuts")
        return StackedPredictor([part.restore(types) for part in self.parts], cuts)


SavedPredictor = Annotated[
    SavedSpline | SavedCompact | SavedAdditive | SavedLinear | SavedHinges | SavedTrees | SavedStack | SavedClassTerms,
    Field(discriminator="kind"),
]
