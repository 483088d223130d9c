"""Fitted models of classes, as functions of new rows."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.caching import cached_property
from batten.data.table import ColumnType, Table
from batten.design.terms.columns import Indicators
from batten.design.terms.expression import LinkExpression
from batten.errors import Notice, distinct
from batten.families.classes import Classes
from batten.models.predictors import Predictor


class ClassPredictor(Predictor):
    """Its `link` has a row for each of the family's linear predictors, and so it has several `expressions`."""

    @property
    @abstractmethod
    def link_count(self) -> int: ...

    @abstractmethod
    def expressions(self, types: Mapping[str, ColumnType]) -> list[LinkExpression]: ...

    def expression(self, types: Mapping[str, ColumnType]) -> LinkExpression:
        raise NotImplementedError


class BandedClassPredictor(ClassPredictor):
    @abstractmethod
    def log_odds(self, table: Table, family: Classes) -> tuple[Floats, Floats]:
        """Of each class against all the others (classes × rows), and their variances."""


@dataclass(frozen=True)
class StackedPredictor(ClassPredictor):
    """A predictor for each link; or one for them all, with the `cuts` taken from it."""

    parts: Sequence[Predictor]
    cuts: Floats | None = None

    @property
    def link_count(self) -> int:
        return len(self.parts if self.cuts is None else self.cuts)

    @cached_property
    def columns(self) -> Sequence[str]:
        return list(dict.fromkeys(name for part in self.parts for name in part.columns))

    @property
    def categories(self) -> Sequence[Indicators]:
        return [one for part in self.parts for one in part.categories]

    @property
    def width(self) -> int:
        return sum(part.width for part in self.parts)

    def pruned(self) -> "StackedPredictor":
        return StackedPredictor([part.pruned() for part in self.parts], self.cuts)

    def link(self, table: Table) -> Floats:
        links = np.array([part.link(table) for part in self.parts])
        return links if self.cuts is None else links - self.cuts[:, None]

    def cautions(self, table: Table) -> list[Notice]:
        return distinct(one for part in self.parts for one in part.cautions(table))

    def stored(self) -> dict[str, Any]:
        cuts = None if self.cuts is None else self.cuts.tolist()
        return {"kind": "stacked", "parts": [part.stored() for part in self.parts], "cuts": cuts}

    @property
    def stored_size(self) -> int:
        return sum(part.stored_size for part in self.parts)

    def expressions(self, types: Mapping[str, ColumnType]) -> list[LinkExpression]:
        links = [part.expression(types) for part in self.parts]
        return (
            links
            if self.cuts is None
            else [replace(links[0], constant=links[0].constant - cut) for cut in self.cuts.tolist()]
        )
