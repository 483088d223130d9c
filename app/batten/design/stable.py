"""A design for unpenalised fits, which may use any basis of a term and so use the best conditioned."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.matrix import Design


@dataclass(frozen=True)
class StableDesign(Design):
    """Its `matrix` holds each term's stable basis. `shown` gives the coefficients that go with `names`."""

    @classmethod
    def of(cls, design: Design) -> "StableDesign":
        return cls(design.terms, design.specs)

    def relearn(self, table: Table) -> "StableDesign":
        return self.of(super().relearn(table))

    def matrix(self, table: Table) -> Floats:
        parts = [term.stable_basis(table) for term in self.terms]
        return parts[0] if len(parts) == 1 else np.vstack(parts)

    @cached_property
    def starts(self) -> Ints:
        """Term t of the request has the columns from `starts[t]` up to `starts[t + 1]`."""
        return np.cumsum([0, *map(len, self.spans.values())])

    def shown(self, slopes: Floats) -> tuple[float, Floats]:
        """The same function as a constant, and a coefficient for each of `names`."""
        parts = np.split(slopes, np.cumsum([len(term.names) for term in self.terms])[:-1])
        converted = [term.convert(part) for term, part in zip(self.terms, parts, strict=True)]
        return float(sum(one[0] for one in converted)), np.concatenate([one[1:] for one in converted])
