"""The list of methods. Routes, their documentation and the tests that every method must pass derive from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, cast

from pydantic import Field, create_model

from batten.arrays import Ints
from batten.data.table import Table
from batten.design.frame.request import FitRequest
from batten.methods import memory as footprints
from batten.methods import predictors
from batten.methods.adaptive.result import CartFit, MarsFit, MartFit
from batten.methods.additive import fit as additive
from batten.methods.cart import fit as cart
from batten.methods.lars import fit as lars
from batten.methods.mars import fit as mars
from batten.methods.mart import fit as mart
from batten.methods.method import Fitted, GroupFit
from batten.methods.path import fit as path
from batten.methods.path.request import PathRequest
from batten.methods.path.result import LarsFit, PathFit
from batten.methods.regression_spline import fit as regression_spline
from batten.methods.smoothing_spline import fit as smoothing_spline
from batten.methods.smoothing_spline.grouped import fit_many
from batten.methods.subset import fit as subset
from batten.methods.subset.result import SubsetFit
from batten.results.common import FitResult
from batten.results.curves import AdditiveFit, RegressionSplineFit, SmoothingSplineFit


@dataclass(frozen=True)
class Method:
    """`columns` lists what a request reads besides its response, weights and offset. `memory` estimates the bytes
    that it needs for so many of a table's rows. `example` is a request on the penguins example,
    and must also work for each
    species on its own. `many` is a quicker way to fit some of many groups. `in_blocks` says whether a request can be
    fitted to a table that is not in memory."""

    name: str
    summary: str
    description: str
    request: type[FitRequest]
    result: type[FitResult]
    fit: Callable[[Any, Table], Fitted]
    columns: Callable[[Any, Table], list[str]]
    memory: Callable[[Any, Table, int], float]
    example: dict[str, Any]
    many: Callable[[Any, Table, Ints], dict[int, GroupFit]] | None = None
    in_blocks: Callable[[Any], bool] = lambda _: False

    @cached_property
    def grouped_request(self) -> type[FitRequest]:
        by = Field(description="A column. Each of its levels is fitted on its own.")
        detail = Field("full", description="`summary` gives each group a short `summary` in place of its `fit`.")
        fields: dict[str, Any] = {"by": (str, by), "detail": (Literal["full", "summary"], detail)}
        return cast(type[FitRequest], create_model(f"Grouped{self.request.__name__}", __base__=self.request, **fields))


_LIST = {"x": ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "sex"], "y": "body_mass_g"}

METHODS = [
    Method(
        "smoothing-spline",
        "Fit a smoothing spline",
        "Minimises deviance + λ ∫ f''(t)² dt over all functions, with t = x scaled to [0, 1]. Every distinct x is a "
        "knot. λ is given, solved for from `df`, or chosen by REML (the default), GCV or leave-one-out.",
        smoothing_spline.SmoothingSplineRequest,
        SmoothingSplineFit,
        smoothing_spline.fit,
        smoothing_spline.columns,
        footprints.smoothing_spline,
        {"x": "flipper_length_mm", "y": "body_mass_g", "at": {"flipper_length_mm": [195, 210]}},
        many=fit_many,
    ),
    Method(
        "regression-spline",
        "Fit a regression spline",
        "Fits one unpenalised term by least squares or maximum likelihood: a polynomial, a piecewise polynomial, a "
        "spline on a few knots, or a transformation.",
        regression_spline.RegressionSplineRequest,
        RegressionSplineFit,
        regression_spline.fit,
        regression_spline.columns,
        footprints.additive,
        {"x": {"column": "flipper_length_mm", "kind": "natural", "df": 3}, "y": "body_mass_g"},
        in_blocks=lambda _: True,
    ),
    Method(
        "additive",
        "Fit an additive model",
        "Fits a sum of terms. The smoothness of all `smooth` and `tensor` terms is chosen together by REML. Each term "
        "comes with its curve and tests, and `stepwise` selects among them.",
        additive.AdditiveRequest,
        AdditiveFit,
        additive.fit,
        additive.columns,
        footprints.additive,
        {"x": [{"column": "flipper_length_mm", "kind": "smooth", "k": 8}, "bill_length_mm", "sex"], "y": "body_mass_g"},
        in_blocks=lambda _: True,
    ),
    Method(
        "path",
        "Fit a penalised path",
        "Minimises deviance / (2 Σw) + λ P(b) at every λ of a grid, each to its optimum, and chooses one model. P is "
        "the lasso, ridge, elastic net, lq, group lasso or Tikhonov penalty.",
        PathRequest,
        PathFit,
        path.fit,
        predictors.columns,
        footprints.path,
        _LIST | {"cv": {"folds": 10}},
        in_blocks=path.fits_in_blocks,
    ),
    Method(
        "lars",
        "Follow a path by least angles",
        "The exact piecewise-linear path of least angle regression, the lasso or forward stagewise, corner by corner.",
        lars.LarsRequest,
        LarsFit,
        lars.fit,
        predictors.columns,
        footprints.path,
        _LIST | {"variant": "lar"},
        in_blocks=lambda _: True,
    ),
    Method(
        "subset",
        "Find the best subset of terms",
        "Finds the subset of each size with the least deviance, by branch and bound, or a good one by forward, "
        "backward or swap search, and chooses one size. A term enters whole.",
        subset.SubsetRequest,
        SubsetFit,
        subset.fit,
        predictors.columns,
        footprints.subset,
        _LIST,
    ),
    Method(
        "mars",
        "Fit multivariate adaptive regression splines",
        "Adds pairs of hinge functions and their products in a forward pass, then prunes them by GCV.",
        mars.MarsRequest,
        MarsFit,
        mars.fit,
        predictors.columns,
        footprints.mars,
        _LIST,
    ),
    Method(
        "cart",
        "Fit a pruned tree",
        "Grows a tree, then prunes it to the subtree that minimises deviance / Σw + λ × leaves, with λ chosen by "
        "cross-validation.",
        cart.CartRequest,
        CartFit,
        cart.fit,
        predictors.columns,
        footprints.trees,
        _LIST,
    ),
    Method(
        "mart",
        "Fit boosted trees",
        "Adds small trees, each fitted to what the others left. Their number is chosen by cross-validation.",
        mart.MartRequest,
        MartFit,
        mart.fit,
        predictors.columns,
        footprints.trees,
        _LIST,
    ),
]
BY_NAME = {method.name: method for method in METHODS}
