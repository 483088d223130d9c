"""Spline bases as a transformer."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from batten.arrays import Floats
from batten.complaints import checked
from batten.data.table import Table
from batten.design.frame.new_rows import match_columns
from batten.design.terms.spline_specs import KnottedSpec, NaturalSpec, SplineSpec
from batten.design.terms.term import Term
from batten.errors import DataError, Notice, listed, quoted
from batten.estimators.waiting import warn_of
from batten.sklearn.inputs import as_value_errors, plain, read_features

_SUFFIXES = {"natural": "ns", "bspline": "bs"}


class SplineTransformer(TransformerMixin, BaseEstimator):
    """Expands each column into a spline basis with no intercept. A missing value gives NaN in its column's basis.

    Parameters
    ----------
    kind : {"natural", "bspline"}, default="natural"
        A natural spline is cubic, and straight beyond the fitted range. It spans what R's `ns` does. The B-splines
        are R's `bs`.
    df : int, default=None
        The number of columns for each feature, which places knots at even quantiles.
    knots : list, default=None
        Interior knots, the same for each feature. With neither `df` nor `knots` they are the three quartiles.
    degree : int, default=3
        Of B-splines.

    Attributes
    ----------
    knots_ : list of ndarray
        Each feature's interior knots.
    """

    def __init__(self, kind: str = "natural", *, df: int | None = None, knots: Any = None, degree: int = 3) -> None:
        self.kind, self.df, self.knots, self.degree = kind, df, knots, degree

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _spec(self, column: str) -> KnottedSpec:
        fields = plain({"kind": self.kind, "column": column, "df": self.df, "knots": self.knots})
        if self.kind not in list(_SUFFIXES):
            raise ValueError(f"No kind {quoted(str(self.kind))}. Choose from {listed(list(_SUFFIXES))}.")
        if self.kind == "bspline":
            return checked(SplineSpec, fields | {"degree": plain(self.degree)})
        if self.degree != 3:
            raise ValueError("A natural spline is cubic. For another 'degree', set 'kind' to 'bspline'.")
        return checked(NaturalSpec, fields)

    @as_value_errors
    def fit(self, X: Any, y: Any = None) -> Self:
        table, notices = read_features(self, X), list[Notice]()
        self._terms = [self._learn(name, table, notices) for name in table.types]
        self._types, self._suffix = dict(table.types), _SUFFIXES[self.kind]
        self.knots_ = [term.curves[0].knots for term in self._terms]
        warn_of(notices)
        return self

    def _learn(self, name: str, table: Table, notices: list[Notice]) -> Term:
        if not len(known := np.flatnonzero(~table.missing([name]))):
            raise DataError(f"Column {quoted(name)} has no value. Leave it out.")
        return self._spec(name).learn(table.take(known, [name]), notices)

    @as_value_errors
    def transform(self, X: Any) -> Floats:
        check_is_fitted(self, "knots_")
        table = read_features(self, X, self._types)
        table = table if table.types == self._types else match_columns(table, self._types, "X")
        return np.hstack([_basis(term, table) for term in self._terms])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Such as `age_ns_1`, since some learners refuse the brackets of Batten's `age[1]`."""
        check_is_fitted(self, "knots_")
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        pairs = zip(names, self._terms, strict=True)
        return np.array(
            [f"{name}_{self._suffix}_{j + 1}" for name, term in pairs for j in range(len(term.names))], object
        )


def _basis(term: Term, table: Table) -> Floats:
    """The well-conditioned one, since what follows may be penalised or iterative."""
    known, values = np.flatnonzero(~table.missing(term.inputs)), np.full((table.rows, len(term.names)), np.nan)
    values[known] = term.stable_basis(table.take(known, term.inputs)).T
    return values
