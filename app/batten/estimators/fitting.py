"""`batten.fit` and `batten.compare`"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from batten.errors import BattenError
from batten.estimators.arrays import with_arrays
from batten.estimators.fields import as_sent
from batten.estimators.fitted import FittedModel
from batten.estimators.given import Data, Frame, given_table
from batten.estimators.ranking import Candidate, compared, ranked, ranking_warnings
from batten.estimators.waiting import patiently, warn_of
from batten.server.service.local import compare_locally

MethodName = Literal[
    "additive", "smoothing-spline", "regression-spline", "path", "lars", "subset", "mars", "cart", "mart"
]


def fit(
    formula: str | Data = None,
    data: Data = None,
    *,
    method: MethodName = "additive",
    read: Mapping[str, Any] | None = None,
    **fields: Any,
) -> FittedModel:
    """Fits a model: `fit("y ~ s(x) + group", frame)`, `fit(frame, x=..., y=...)`, or `fit(X, y)` for arrays.

    The data is a pandas or Polars frame, a dict of columns, or the path of a file, which `read` may say how to read.
    `fields` are any of the API's, with `lambda_` for `lambda`. The commonest follow.

    Args:
        family: "gaussian" (the default), "binomial", "poisson", "negative-binomial", "gamma", "tweedie",
            "multinomial", "ordinal" or "cox". `event` is the label or status that counts, and `levels` orders classes.
        weights: A column. So are `offset`, and `trials` for a count of events.
        by: A column. Each of its levels is fitted on its own, and one that cannot be is a warning.
        noise: "auto" (the default) looks for uneven spread, overdispersion, subjects and serial correlation, and
            allows for what it finds. "plain" is the textbook's model, as in R. Or name them, as
            `{"subject": {"column": "id"}}`.
        missing: "drop" rows that lack a predictor, or "fill" their gaps.
        df: Of a smoothing spline, in place of choosing it by REML.
        penalty: Of a path, as `{"kind": "elastic-net", "alpha": 0.5}`. Default: the lasso.
        select: How a path's λ or a subset's size is chosen: "cv-min", "cv-1se", "aic" or "bic".
        cv: The folds, as `{"folds": 5, "seed": 1}`.
        stepwise: `{}` selects an additive model's terms by AIC.

    Raises:
        BattenError: It names the field or column, the cause and the way out. Doubts are each a `BattenWarning`.
    """
    if "save_as" in fields:
        raise BattenError("'save_as' keeps a model on a server. Here, call the fit's save or publish.")
    if data is None and isinstance(formula, str) and "~" in formula and not Path(formula).exists():
        raise BattenError("The formula needs its data too, as in fit(formula, frame).")
    if isinstance(data, str) and "~" in data and not isinstance(formula, str | None):
        raise BattenError("The formula comes first, as in fit(formula, frame).")
    if isinstance(formula, str) and data is not None:
        fields |= {"formula": formula}
    elif formula is not None and data is not None:
        data, fields = formula, fields | {"y": data}
    given, fields = with_arrays(method, formula if data is None else data, fields, read)
    return FittedModel(method, given, as_sent(fields))


def compare(
    fits: Sequence[Candidate] | Mapping[str, Candidate],
    data: Data,
    *,
    read: Mapping[str, Any] | None = None,
    **fields: Any,
) -> Frame:
    """Ranks models by how well they predict rows that they were not fitted to, all on the same folds.

    Each of `fits` is the formula of an additive model; a fit, whose settings are fitted afresh; or the API's
    `{"method": ..., "request": {...}}`. In a dict, the keys name them. `fields` are what all share, such as `y`,
    `family`, `weights`, `noise` and `cv={"folds": 5}`.

    The frame has the best first. `held_out` is the mean `measure`, where lower is better, and `null` is that of an
    intercept alone. `difference` is the excess over the best, paired by folds: within two `difference_se` it could be
    chance. Events and classes add `auc`, `brier` and `accuracy`, and Cox models `concordance`. One that could not be
    fitted comes last, with its `error`, and is a warning."""
    given, request = given_table(data, read=read), compared(fits, as_sent(fields))
    ranking = patiently("Comparing", lambda: compare_locally(given.table, request))
    warn_of([*given.warnings, *ranking_warnings(ranking)])
    return given.kind.frame(ranked(ranking))
