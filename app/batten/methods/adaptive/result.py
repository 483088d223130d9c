"""Results of the methods that find their own basis."""

from typing import Literal

from pydantic import Field

from batten.data.table import Cell, ColumnType
from batten.results.common import Cells, ClassResult, FitResult, Result, Value, Values, optional

SizeRule = Literal["gcv", "cv-min", "cv-1se", "size"]


class Importance(Result):
    column: str
    share: Value = Field(description="The shares add up to 1, unless the model is a constant.")


class DependenceGrid(Result):
    column: str
    type: ColumnType
    x: Cells
    deciles: Cells | None = optional("Of a number or date column, from its least value to its greatest.")


class PartialDependence(DependenceGrid):
    """The link, at an offset of 0, averaged over the rows with one column set to each of `x` in turn."""

    link: Values


class ClassDependence(DependenceGrid):
    """Each class's probability, averaged over the rows with one column set to each of `x` in turn."""

    classes: dict[str, Values]


class ChosenSize(Result):
    by: SizeRule
    size: int


class SizeValidation(Result):
    folds: int
    mean: Values = Field(description="Held-out deviance per unit weight, one for each of `sizes`.")
    se: Values
    size_min: int
    size_1se: int


class AdaptiveResult(FitResult):
    chosen: ChosenSize
    deviance: Value
    deviance_explained: Value = Field(description="On the rows of the fit, so it flatters a large model.")
    importance: list[Importance] = Field(description="Of every predictor, the greatest first.")
    partial_dependence: list[PartialDependence]


class MarsFactor(Result):
    """`above` is max(0, x - knot), `below` max(0, knot - x), `linear` x - knot, and `category` 1 for its `levels`."""

    column: str
    kind: Literal["above", "below", "linear", "category"]
    knot: Cell = optional()
    levels: list[str] | None = optional()


class MarsTerm(Result):
    name: str
    coefficient: Value
    factors: list[MarsFactor]
    share: Value = Field(description="Its importance among the terms.")


class MarsSize(Result):
    size: int = Field(description="Terms, without the intercept.")
    df: float
    rss: Value = Field(description="Of the working response, if the family is not gaussian.")
    gcv: Value


class MarsFit(AdaptiveResult):
    df: float = Field(description="The intercept, the terms and the cost of their knots.")
    intercept: Value
    terms: list[MarsTerm]
    sizes: list[MarsSize]
    cv: SizeValidation | None = optional("With subjects or a series. Its errors are of the same response as `rss`.")


class Split(Result):
    """A row goes to `yes` if it is at most `threshold` or among `levels`. `yes` and `no` are places in `nodes`."""

    column: str
    threshold: Cell = optional()
    levels: list[str] | None = optional()
    gain: Value = Field(description="The deviance that it removes.")
    yes: int
    no: int


class BaseNode(Result):
    rows: int
    weight: Value
    deviance: Value
    split: Split | None = optional("A leaf has none.")


class Node(BaseNode):
    mean: Value = Field(description="On the response scale, at an offset of 0.")
    link: Value


class ClassNode(BaseNode):
    label: str = Field(description="The most likely class.")
    classes: dict[str, Value] = Field(description="Each one's probability.")


class CartSize(Result):
    size: int = Field(description="Leaves.")
    lambda_: Value = Field(alias="lambda", description="The least cost of a leaf at which this subtree is the best.")
    deviance: Value


class CartFit(AdaptiveResult):
    nodes: list[Node] = Field(description="The root is first, and a parent comes before its children.")
    sizes: list[CartSize]
    cv: SizeValidation | None = optional()


class CartClassFit(ClassResult, CartFit):
    partial_dependence: list[ClassDependence]  # type: ignore[assignment]
    nodes: list[ClassNode] = Field(description="As for any tree, the root is first.")  # type: ignore[assignment]


class MartSize(Result):
    size: int = Field(description="Trees; for unordered classes, those of each class.")
    deviance: Value = Field(description="null past the chosen size, where only the folds were fitted.")


class MartFit(AdaptiveResult):
    subsample: float
    sizes: list[MartSize]
    cv: SizeValidation | None = optional()


class MartClassFit(ClassResult, MartFit):
    partial_dependence: list[ClassDependence]  # type: ignore[assignment]
