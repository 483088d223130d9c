"""Folds for a table in blocks."""

import zlib
from dataclasses import dataclass

import numpy as np

from batten import limits
from batten.arrays import Flags, Ints
from batten.data.table import Table, label_of
from batten.design.terms.columns import Indicators
from batten.selection.folds import DEFAULT_FOLDS, FoldSpec
from batten.selection.runs import SeriesRuns


@dataclass(frozen=True)
class HashedFolds:
    """A row's fold must follow from the row alone: from its level of `given`, from its place among `runs`, or from a
    hash of its place or group."""

    count: int
    spec: FoldSpec
    given: Indicators | None
    runs: SeriesRuns | None = None
    validates: bool = True

    @classmethod
    def of(cls, spec: FoldSpec | None, table: Table) -> "HashedFolds":
        if spec is None:
            return cls(1, FoldSpec(), None, validates=False)
        if spec.column is None:
            return cls(spec.folds or DEFAULT_FOLDS, spec, None)
        levels = [label_of(level) for level in table.levels(spec.column)[0]]
        limits.require(len(levels), limits.FOLDS, "or more folds", "Give the column as 'group' instead.")
        return cls(len(levels), spec, Indicators(spec.column, spec.column, levels, 0))

    @property
    def columns(self) -> list[str]:
        return self.spec.columns if self.runs is None else [self.runs.column]

    def folds(self, part: Table) -> Ints:
        if self.runs is not None:
            return self.runs.folds(part.numbers(self.runs.column))
        if self.given is not None:
            return self.given.codes(part)
        keys = part.places(np.arange(part.rows))
        if self.spec.group is not None:
            levels, codes = part.levels(self.spec.group)
            hashes = np.array([*(zlib.crc32(label_of(level).encode()) for level in levels), 0])
            keys = np.where(codes < 0, keys, hashes[codes])
        # SplitMix64 (Steele, Lea and Flood 2014).
        mixed = keys.astype(np.uint64) + np.uint64(self.spec.seed * 0xD1B54A32D192ED03 % 2**64)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
            mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
        return ((mixed >> np.uint64(32)) % np.uint64(self.count)).astype(np.int64)

    def picks(self, fold: int, inside: bool, part: Table) -> Flags:
        return np.asarray((self.folds(part) == fold) == inside)
