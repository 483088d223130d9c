"""Predictions and curves as the columns of a table."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from batten.data.table import label_of

Part = BaseModel | Mapping[str, Any]


def prediction_columns(part: Part, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Of a result, or of its JSON. A nested part's name goes before those of its lists; words about it are left out."""
    fields = dict(part)
    for name, value in ((name, value) for name, value in fields.items() if value is not None):
        if name == "centiles":
            yield from ((f"centile_{one['centile']:.10g}", one["values"]) for one in map(dict, value))
        elif name == "risks":
            for risk in map(dict, value):
                stem = f"risk_{label_of(risk['horizon'])}_"
                yield from ((end.removesuffix("_estimate"), own) for end, own in prediction_columns(risk, stem))
        elif name == "classes":
            yield from (one for level, chance in value.items() for one in prediction_columns(chance, f"{level}_"))
        elif name == "held":
            count = len(fields.get("mean", fields.get("label", ())))
            yield from ((f"held_{column}", [cell] * count) for column, cell in value.items())
        elif name == "survival":
            yield from _survival_columns([{} if one is None else dict(one) for one in value])
        elif isinstance(value, BaseModel | Mapping):
            yield from prediction_columns(value, f"{prefix}{name}_")
        elif isinstance(value, list):
            yield prefix + name, value


def _survival_columns(curves: list[dict[str, Any]]) -> Iterator[tuple[str, list[Any]]]:
    """Each cell is a list."""
    for name in dict.fromkeys(name for one in curves for name, values in one.items() if values is not None):
        yield f"survival_{name}", [one.get(name) for one in curves]
