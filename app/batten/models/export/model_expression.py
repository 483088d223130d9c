"""A saved model as the expressions that every format is written from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from batten.arrays import Floats
from batten.data.table import ColumnType, label_of
from batten.design.terms.expression import Key, LinkExpression, Lookup, Piecewise, Power, Summand, Transformed, key_of
from batten.errors import BattenError
from batten.families.classes import Classes
from batten.models.class_predictors import ClassPredictor
from batten.models.equation import Equation, SavedModel
from batten.models.export import limits
from batten.models.export.baselines import BaselineExpression, baselines_of
from batten.models.export.classes import all_classes, class_links
from batten.models.export.fills import fill_keys, with_code_keys


@dataclass(frozen=True)
class ModelExpression:
    """`columns` are those that it reads. There is one of `links`, unless it has `classes`. Each of those, and each of
    `fills`, has an entry for each group, and `group` gives a row's place among them, if the model is grouped.
    Risks need `baselines`."""

    model: SavedModel
    columns: Mapping[str, ColumnType]
    links: Sequence[Sequence[LinkExpression]]
    group: Lookup | None
    fills: Mapping[str, Sequence[Key | None]]
    classes: Sequence[str]
    baselines: BaselineExpression | None

    @property
    def ordered(self) -> bool:
        """Whether link k is the log odds of a class above the k-th. Otherwise each class has its own."""
        return isinstance(self.model.family, Classes) and self.model.family.ordered

    @property
    def sums(self) -> list[LinkExpression]:
        return [one for link in self.links for one in link]

    @property
    def places(self) -> dict[Key, int]:
        """Of each group, by every spelling of its level."""
        return {key: int(place) for key, place in self.group.values.items()} if self.group else {}

    @property
    def notes(self) -> list[str]:
        """For the header, after what it says of missing values."""
        random = any(isinstance(one, Lookup) and one.optional for link in self.sums for one in link.factors)
        notes = ["But where a random term's level is missing or unseen, the prediction is the population's."] * random
        notes += ["There is no risk in a stratum that this lacks, or past its last time."] * bool(self.baselines)
        return notes + ["But a missing value is filled as in the fit, in each column marked so."] * bool(self.fills)


# What overflows is refused, once it is among the formula's numbers.
@np.errstate(all="ignore")
def expression_of(model: SavedModel, most_numbers: int) -> ModelExpression:
    limits.require(len(model.equations), limits.GROUPS, "groups")
    classes, groups, count = all_classes(model), [], 0
    for equation in model.equations:
        groups.append(_links(model, equation, classes))
        count += len(numbers := np.concatenate(list(map(_numbers, groups[-1])))) + len(equation.filling.values)
        limits.require(count, most_numbers, "or more numbers in this format")
        if not np.isfinite(numbers).all():
            raise BattenError("The model's coefficients overflow as code. Rescale its columns, or export it as JSON.")
    if baselines := baselines_of(model):
        count += baselines.size + sum(len(_numbers(code)) for code in baselines.codes)
        limits.require(count, most_numbers, "numbers in this format")
        if not all(np.isfinite([one.end, *one.rise]).all() for one in baselines.strata):
            raise BattenError("The model's times overflow as code. Rescale them, or export it as JSON.")
    group = None
    if model.by is not None:
        keys = (key_of(label_of(equation.level), model.types[model.by]) for equation in model.equations)
        group = Lookup.of(model.by, {key: place for place, key in enumerate(keys)})
    sums = [*(link for links in groups for link in links), *(baselines.codes if baselines else ())]
    used = {model.by, *(factor.column for link in sums for factor in link.factors)}
    columns = {name: kind for name, kind in model.types.items() if name in used}
    links = list(zip(*groups, strict=True))
    return ModelExpression(model, columns, links, group, fill_keys(model, columns), classes, baselines)


def _links(model: SavedModel, equation: Equation, classes: Sequence[str]) -> list[LinkExpression]:
    predictor, family, types = equation.predictor, equation.family, equation.filling.types(model.types)
    if isinstance(predictor, ClassPredictor) and isinstance(family, Classes):
        links = class_links(predictor.expressions(types), family, classes)
    else:
        offset = [] if model.offset is None else [Summand(1.0, [Power(model.offset, 0.0, 1.0)])]
        if model.log_offset:
            offset = [Summand(1.0, [Transformed(str(model.offset), "log", 0.0, 1.0)])]
        link = predictor.expression(types)
        links = [replace(link, summands=[*link.summands, *offset])]
    return with_code_keys(links, equation.filling, model.types)


def _numbers(link: LinkExpression) -> Floats:
    """Those of a factor count each time that it is used, since SQL writes it out each time."""
    parts: list[Floats | list[float]] = [[link.constant], [summand.coefficient for summand in link.summands]]
    for factor in (factor for summand in link.summands for factor in summand.factors):
        if isinstance(factor, Piecewise):
            parts += [factor.breaks, factor.pieces.ravel()]
        elif isinstance(factor, Lookup):
            parts.append(list(factor.values.values()))
    return np.concatenate(parts)
