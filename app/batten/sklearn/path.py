"""Penalised linear models."""

from numbers import Real
from typing import Any, Self

import numpy as np

from batten.families import FOR_NUMBERS
from batten.sklearn.base import Fields, TermsClassifier, TermsEstimator, TermsRegressor
from batten.sklearn.folds import with_folds
from batten.sklearn.inputs import as_value_errors


class _Path(TermsEstimator):
    def __init__(
        self,
        terms: Any = None,
        *,
        alpha: float | None = None,
        l1_ratio: float | None = None,
        penalty: Any = None,
        cv: Any = None,
        select: str = "cv-min",
        standardize: bool = True,
        family: str = FOR_NUMBERS.name,
        noise: Any = "auto",
        random_state: Any = 0,
    ) -> None:
        self.terms, self.alpha, self.l1_ratio, self.penalty = terms, alpha, l1_ratio, penalty
        self.cv, self.select, self.standardize = cv, select, standardize
        self.family, self.noise, self.random_state = family, noise, random_state

    @as_value_errors
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows that share a value of `groups` stay in one fold."""
        table, fields = self._problem(X, y, sample_weight)
        fields |= {"penalty": self._penalty(), "standardize": self.standardize}
        fields |= self._choice(fields["penalty"])
        if self.alpha is None and str(self.select).startswith("cv"):
            table, fields["cv"] = with_folds(table, self.cv, self.random_state, X, y, groups)
        chosen = self._solve("path", table, fields)["chosen"]
        self.alpha_ = np.inf if chosen["lambda"] is None else chosen["lambda"]
        self.coef_names_ = np.array(list(self._keep_coefficients(chosen)), dtype=object)
        return self

    def _choice(self, penalty: Fields) -> Fields:
        """Below q = 1 a fit depends on the way to it. Any other at a given λ needs no path."""
        if self.alpha is None:
            return {"select": self.select}
        direct = isinstance(self.alpha, Real) and 0 < float(self.alpha) < np.inf and "q" not in penalty
        return {"lambda": self.alpha, "lambdas": [self.alpha] if direct else None}

    def _penalty(self) -> Fields:
        penalty = self.penalty or ("lasso" if self.l1_ratio is None else "elastic-net")
        penalty = penalty if isinstance(penalty, dict) else {"kind": penalty}
        if self.l1_ratio is None:
            return penalty
        if penalty.get("kind") not in ("elastic-net", "group-lasso") or "alpha" in penalty:
            raise ValueError(f"'l1_ratio' has no part in the penalty {self.penalty!r}. Leave out one of them.")
        return penalty | {"alpha": self.l1_ratio}

    def _keep_coefficients(self, chosen: Fields) -> Fields:
        """Sets `coef_` and `intercept_`, and gives any one set of slopes by name."""
        raise NotImplementedError


class PathRegressor(_Path, TermsRegressor):
    """The lasso and its kin. It minimises deviance / (2 Σw) + alpha P(b), as `Lasso` and `ElasticNet` do.

    Parameters
    ----------
    terms : str or list, default=None
        The right side of a formula, such as "ns(age, 4) + education", or a list of the API's terms. An array's
        columns are x0, x1 and so on. By default, every column as it is.
    alpha : float, default=None
        The strength of the penalty, which is λ elsewhere in Batten. By default `select` chooses it.
    l1_ratio : float, default=None
        Makes the penalty an elastic net, from ridge at 0 to the lasso at 1.
    penalty : str or dict, default=None
        "lasso", the default, "ridge", "elastic-net", "group-lasso", or any `penalty` of the API.
    cv : int, splitter or list of splits, default=None
        By default 10 shuffled folds. Splits must hold out each row once.
    select : {"cv-min", "cv-1se", "aic", "bic"}, default="cv-min"
    standardize : bool, default=True
        Whether the penalty is on columns of variance 1. `coef_` is in the data's units either way.
    family : str, default="gaussian"
        Or "poisson", "negative-binomial", "gamma", "tweedie", or "binomial" for shares.
    noise : str or dict, default="auto"
        "auto" keeps any subjects or runs of a series within one fold, and "plain" looks for none.
    random_state : int, RandomState or None, default=0
        Shuffles the folds.

    Attributes
    ----------
    coef_ : ndarray of shape (n_columns,)
    coef_names_ : ndarray of shape (n_columns,)
        The features themselves, unless categories or `terms` make other columns of them.
    intercept_ : float
    alpha_ : float
    model_ : batten.Model
        Can be saved, exported or published.
    """

    def _keep_coefficients(self, chosen: Fields) -> Fields:
        slopes: Fields = chosen["coefficients"]
        self.coef_, self.intercept_ = np.array(list(slopes.values()), np.float64), chosen["intercept"]
        return slopes


class PathClassifier(_Path, TermsClassifier):
    """Penalised logistic, multinomial or ordinal regression. It minimises the mean log loss + alpha P(b), so `alpha`
    is 1 / (C Σw) for the C of `LogisticRegression`.

    Its parameters and attributes are those of `PathRegressor`, but for these.

    Parameters
    ----------
    family : {"auto", "ordinal"}, default="auto"
        "auto" is binomial for two classes, and multinomial for more.

    Attributes
    ----------
    classes_ : ndarray
    coef_ : ndarray of shape (n_classes, n_columns)
        It has one row for two classes, or for ordered ones.
    intercept_ : ndarray
        One for each row of `coef_`. For ordered classes, one for the log odds above each but the highest.
    """

    def __init__(
        self,
        terms: Any = None,
        *,
        alpha: float | None = None,
        l1_ratio: float | None = None,
        penalty: Any = None,
        cv: Any = None,
        select: str = "cv-min",
        standardize: bool = True,
        family: str = "auto",
        noise: Any = "auto",
        random_state: Any = 0,
    ) -> None:
        self.terms, self.alpha, self.l1_ratio, self.penalty = terms, alpha, l1_ratio, penalty
        self.cv, self.select, self.standardize = cv, select, standardize
        self.family, self.noise, self.random_state = family, noise, random_state

    def _keep_coefficients(self, chosen: Fields) -> Fields:
        links = list(chosen["classes"].values()) if "classes" in chosen else [chosen]
        slopes: Fields = links[0]["coefficients"]
        self.coef_ = np.array([list(link["coefficients"].values()) for link in links], np.float64)
        if "cuts" in chosen:
            self.intercept_ = -np.array(list(chosen["cuts"].values()))
            return slopes
        self.intercept_ = np.array([link["intercept"] for link in links])
        if len(self._seen) < len(self.classes_):
            self.coef_ = self._by_class(self._of_each(self.coef_), 0.0).T
            self.intercept_ = self._by_class(self._of_each(self.intercept_[:, None]), -np.inf)[0]
        return slopes
