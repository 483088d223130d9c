"""Predictions as the columns of a table."""

from collections.abc import Iterator

from pydantic import BaseModel

from batten.data.table import Cell, label_of


def prediction_columns(part: BaseModel, prefix: str = "") -> Iterator[tuple[str, list[Cell]]]:
    for name, value in part:
        if isinstance(value, BaseModel):
            yield from prediction_columns(value, f"{name}_")
        elif name == "centiles":
            yield from ((f"centile_{one.centile:.10g}", one.values) for one in value or ())
        elif name == "risks":
            for risk in value or ():
                stem = f"risk_{label_of(risk.horizon)}"
                yield from ((f"{stem}_{end}".removesuffix("_estimate"), own) for end, own in prediction_columns(risk))
        elif isinstance(value, dict):
            yield from (one for level, chance in value.items() for one in prediction_columns(chance, f"{level}_"))
        elif isinstance(value, list):
            yield prefix + name, value
