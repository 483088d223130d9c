"""A saved model as the expressions that every format is written from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from batten.arrays import Floats
from batten.data.table import ColumnType, label_of
from batten.design.terms.expression import LinkExpression, Lookup, Piecewise, Power, Summand, key_of
from batten.errors import BattenError
from batten.models.equation import SavedModel
from batten.models.export import limits


@dataclass(frozen=True)
class ModelExpression:
    """`columns` are those that it reads. If the model is grouped, `group` gives a row's place in `links`."""

    model: SavedModel
    columns: Mapping[str, ColumnType]
    links: Sequence[LinkExpression]
    group: Lookup | None

    @property
    def notes(self) -> list[str]:
        """For the header, after what it says of missing values."""
        random = any(isinstance(one, Lookup) and one.optional for link in self.links for one in link.factors)
        return ["But where a random term's level is missing or unseen, the prediction is the population's."] * random


# What overflows is refused, once it is among the formula's numbers.
@np.errstate(all="ignore")
def expression_of(model: SavedModel, most_numbers: int) -> ModelExpression:
    limits.require(len(model.equations), limits.GROUPS, "groups")
    offset = [] if model.offset is None else [Summand(1.0, [Power(model.offset, 0.0, 1.0)])]
    links, count = [], 0
    for equation in model.equations:
        link = equation.predictor.expression(model.types)
        links.append(link := replace(link, summands=[*link.summands, *offset]))
        count += len(numbers := _numbers(link))
        limits.require(count, most_numbers, "or more numbers in this format")
        if not np.isfinite(numbers).all():
            raise BattenError("The model's coefficients overflow as code. Rescale its columns, or export it as JSON.")
    group = None
    if model.by is not None:
        keys = (key_of(label_of(equation.level), model.types[model.by]) for equation in model.equations)
        group = Lookup.of(model.by, {key: place for place, key in enumerate(keys)})
    used = {model.by, *(factor.column for link in links for factor in link.factors)}
    return ModelExpression(model, {name: kind for name, kind in model.types.items() if name in used}, links, group)


def _numbers(link: LinkExpression) -> Floats:
    """Those of a factor count each time that it is used, since SQL writes it out each time."""
    parts: list[Floats | list[float]] = [[link.constant], [summand.coefficient for summand in link.summands]]
    for factor in (factor for summand in link.summands for factor in summand.factors):
        if isinstance(factor, Piecewise):
            parts += [factor.breaks, factor.pieces.ravel()]
        elif isinstance(factor, Lookup):
            parts.append(list(factor.values.values()))
    return np.concatenate(parts)
