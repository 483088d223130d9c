"""A table that is read a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from batten.data.table import Labels, Table


@dataclass(frozen=True, kw_only=True)
class BlockTable(Table, ABC):
    """As a `Table` it is only an outline: two made-up rows, with the columns' types and levels. `sizes` has the rows
    of each real block, and `gappy` the columns that lack a value anywhere."""

    sizes: Sequence[int]
    gappy: Sequence[str]
    digest: str

    @abstractmethod
    def read(self, block: int, names: Sequence[str]) -> Table:
        """Its `origin` has the rows' places in the whole."""

    def bytes_of(self, names: Sequence[str]) -> int:
        return 8 * sum(self.sizes) * len(names)

    def whole(self, names: Sequence[str]) -> Table:
        numbers, ends = [name for name in names if name in self.slots], np.cumsum([0, *self.sizes])
        block = np.empty((len(numbers), ends[-1]))
        labels = {name: list[Labels]() for name in names if name in self.labels}
        for k in range(len(self.sizes)):
            part = self.read(k, names)
            block[:, ends[k] : ends[k + 1]] = part.block
            for name, own in labels.items():
                own.append(part.labels[name])
        joined = {name: _joined(parts) for name, parts in labels.items()}
        return Table({name: self.types[name] for name in names}, block, joined, self.remarks, times=self.times)


def _joined(parts: Sequence[Labels]) -> Labels:
    if all(part.levels == parts[0].levels for part in parts):
        return Labels(np.concatenate([part.codes for part in parts]), parts[0].levels)
    return Labels.of(pl.concat([part.words() for part in parts]))


def concatenated(tables: Sequence[Table]) -> Table:
    first = tables[0]
    labels = {name: _joined([table.labels[name] for table in tables]) for name in first.labels}
    origin = np.concatenate([table.places(np.arange(table.rows)) for table in tables])
    return Table(
        first.types, np.hstack([table.block for table in tables]), labels, first.remarks, origin, times=first.times
    )
