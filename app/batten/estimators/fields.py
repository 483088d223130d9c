"""A caller's arguments as the fields of a request."""

from collections.abc import Mapping
from datetime import date, time, timedelta
from typing import Any

import numpy as np

from batten.estimators.given import inline

_LISTS = "intervals", "centiles", "horizons", "inverse", "log_axes"


def as_json(value: Any) -> Any:
    """Whatever has no likeness in JSON is left for the request to refuse."""
    if isinstance(value, np.ndarray | np.datetime64) and value.dtype.kind == "M":
        return as_json(value.astype("datetime64[D]" if value.dtype == "datetime64[D]" else "datetime64[us]").tolist())
    if isinstance(value, np.ndarray | np.timedelta64) and value.dtype.kind == "m":
        return as_json(value / np.timedelta64(1, "s"))
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {name: as_json(one) for name, one in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(as_json, value))
    for name in "tolist", "to_list":
        if hasattr(value, name):
            own = getattr(value, name)()
            return float(own) if isinstance(own, np.longdouble) else as_json(own)
    return value


def as_sent(fields: Mapping[str, Any]) -> dict[str, Any]:
    """As they would reach a server. None is a field left out, and one value will do for a list of them."""
    named = {name.removesuffix("_"): value for name, value in fields.items() if value is not None}
    sent = {name: inline(value) if name == "at" else as_json(value) for name, value in named.items()}
    return sent | {name: [sent[name]] for name in _LISTS if not isinstance(sent.get(name, []), list)}
