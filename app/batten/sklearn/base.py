"""What the regressors and the classifiers share."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from batten.arrays import Floats
from batten.complaints import checked
from batten.data.table import Labels, Table, label_of
from batten.design.frame.noise_spec import NoiseChoice, NoiseSpec
from batten.errors import listed, quoted
from batten.estimators.given import given_table
from batten.estimators.model import Model
from batten.estimators.waiting import patiently, warn_of
from batten.families import FAMILIES, FOR_GRADES, FOR_LABELS, FOR_TWO_VALUES
from batten.families.classes import Classes
from batten.server.service.local import LocalFit
from batten.sklearn.inputs import (
    as_value_errors,
    feature_names,
    placed_in_terms,
    plain,
    read_features,
    read_weights,
    with_column,
)
from batten.sklearn.new_rows import link_at
from batten.spec import Spec

Fields = dict[str, Any]


class _NoiseField(Spec):
    noise: NoiseChoice = NoiseSpec()


class TermsEstimator(BaseEstimator):
    """It keeps the saved form of a fit, and none of its rows."""

    terms: Any
    family: str
    noise: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _response(self, y: Any, w: Floats | None) -> tuple[Floats | Labels, Fields]:
        raise NotImplementedError

    def _problem(self, X: Any, y: Any, sample_weight: Any) -> tuple[Table, Fields]:
        self.__dict__.pop("model_", None)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        table, weights = read_features(self, X), None
        w = None if sample_weight is None else read_weights(sample_weight, table.rows)
        if w is not None:
            table, weights = with_column(table, "sample_weight", w)
        response, fields = self._response(y, w)
        table, name = with_column(table, "y", response)
        if isinstance(self.terms, str):
            fields["formula"] = f"{name} ~ {self.terms}"
        else:
            fields |= {"y": name, "x": self._predictors() if self.terms is None else self.terms}
        return table, fields | {"weights": weights, "noise": self.noise, "missing": "fill"}

    def _predictors(self) -> list[str]:
        subject = checked(_NoiseField, plain({"noise": self.noise})).noise.subject_column
        return [name for name in feature_names(self) if name != subject]

    def _solve(self, method: str, table: Table, fields: Fields) -> Fields:
        with placed_in_terms("".join(fields.get("formula", "").partition(" ~ ")[:2])):
            reply = patiently("Fitting", lambda: LocalFit(method, table, plain(fields)).run({"save_as": "model"}))
        assert reply.document is not None
        self.model_ = Model(reply.document)
        warn_of(reply.warnings)
        return dict(json.loads(reply.json))

    @as_value_errors
    def _link(self, X: Any) -> Floats:
        check_is_fitted(self)
        return link_at(self.model_, read_features(self, X, self.model_._saved.types))

    def _require_family(self, names: list[str]) -> None:
        if self.family not in names:
            raise ValueError(
                f"{type(self).__name__} cannot take the family {quoted(str(self.family))}. "
                f"Choose from {listed(names, len(names))}."
            )


class TermsRegressor(RegressorMixin, TermsEstimator):
    def _response(self, y: Any, w: Floats | None) -> tuple[Floats, Fields]:
        self._require_family([name for name, one in FAMILIES.items() if not (one.categorical or one.censored)])
        numbers = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        return column_or_1d(numbers, warn=True), {"family": self.family}

    def predict(self, X: Any) -> Floats:
        """The mean of the response."""
        link = self._link(X)
        return self.model_._saved.family.link.inverse(link)


class TermsClassifier(ClassifierMixin, TermsEstimator):
    def _response(self, y: Any, w: Floats | None) -> tuple[Labels, Fields]:
        self._require_family(["auto", FOR_GRADES.name])
        given = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        if given.dtype == object and any(label is None for label in given):
            raise ValueError("y holds a missing label. Leave out those rows.")
        check_classification_targets(given)
        self.classes_, codes = np.unique(given, return_inverse=True)
        labels = Labels.of(pl.Series(self._labels).gather(codes))
        weighed = codes if w is None or len(w) != len(codes) else codes[w > 0]
        self._seen = seen = [self._labels[k] for k in np.unique(weighed)]
        if len(seen) < 2:
            raise ValueError("The rows to fit have only one class, and a classifier needs two or more.")
        if len(seen) == 2:
            return labels, {"family": FOR_TWO_VALUES.name, "event": seen[1]}
        if self.family == "auto":
            return labels, {"family": FOR_LABELS.name, "levels": seen}
        return replace(labels, order=_declared_order(y) or self._numeric_order), {"family": self.family}

    @property
    def _labels(self) -> list[str]:
        """The classes as the model names them."""
        return [label_of(one) if isinstance(one, bool | float) else str(one) for one in self.classes_.tolist()]

    @property
    def _numeric_order(self) -> list[str] | None:
        return None if isinstance(self.classes_[0], str) else self._labels

    def _by_class(self, values: Floats, absent: float) -> Floats:
        """From the model's classes × rows to rows × `classes_`. A class whose rows all weighed 0 is `absent`."""
        family = self.model_._saved.equations[0].family
        own = dict(zip(family.levels if isinstance(family, Classes) else self._seen, values, strict=True))
        return np.column_stack([own.get(label, np.full(values.shape[1], absent)) for label in self._labels])

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        link, family = self._link(X), self.model_._saved.equations[0].family
        chances = family.chances(link) if isinstance(family, Classes) else family.link.inverse(np.array([-link, link]))
        return self._by_class(chances, 0.0)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    @available_if(lambda self: self.family == "auto")
    def decision_function(self, X: Any) -> Floats:
        """The log odds of the second of two classes; or else each class's linear predictor."""
        link = self._link(X)
        return link if len(self.classes_) == 2 else self._by_class(self._of_each(np.atleast_2d(link)), -np.inf)

    @staticmethod
    def _of_each(links: Floats) -> Floats:
        """Of two classes, the first has the link 0."""
        return links if len(links) > 1 else np.vstack([np.zeros_like(links), links])


def _declared_order(y: Any) -> Any:
    """That of an ordered Categorical or an Enum."""
    labels = given_table({"y": y}).table.labels if np.ndim(y) == 1 else {}
    return labels["y"].order if labels else None
