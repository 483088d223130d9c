"""`batten.fit` and `batten.compare`"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from batten.errors import BattenError
from batten.estimators.arrays import with_arrays
from batten.estimators.fitted import FittedModel
from batten.estimators.given import Data, Frame, given_table, inline
from batten.estimators.waiting import patiently, warn_of
from batten.server.service.local import compare_locally


def _as_sent(fields: Mapping[str, Any]) -> dict[str, Any]:
    """As they would reach a server."""
    named = {name.removesuffix("_"): value for name, value in fields.items() if value is not None}
    return named | ({"at": inline(named["at"])} if "at" in named else {})


def fit(
    formula: str | Data = None,
    data: Data = None,
    *,
    method: str = "additive",
    read: Mapping[str, Any] | None = None,
    **fields: Any,
) -> FittedModel:
    """Fits a model: `fit("y ~ s(x)", frame)`, `fit(frame, x=..., y=...)`, or `fit(X, y)` for arrays.

    `fields` are any of the API's, with `lambda_` for `lambda`; with `by` each group is fitted. The data is a pandas or
    Polars frame, a dict of columns, or the path of a file, which `read` may say how to read."""
    if "save_as" in fields:
        raise BattenError("'save_as' keeps a model on a server. Here, call the fit's save or publish.")
    if isinstance(formula, str) and data is not None:
        fields |= {"formula": formula}
    elif formula is not None and data is not None:
        data, fields = formula, fields | {"y": data}
    given, fields = with_arrays(method, formula if data is None else data, fields, read)
    return FittedModel(method, given, _as_sent(fields))


def compare(fits: Sequence[Mapping[str, Any]], data: Data, **fields: Any) -> Frame:
    """Scores several fits on the same folds."""
    given = given_table(data)
    ranking = patiently("Comparing", lambda: compare_locally(given.table, _as_sent(fields) | {"fits": list(fits)}))
    warn_of([*given.warnings, *ranking.warnings])
    return json.loads(ranking.model_dump_json())
