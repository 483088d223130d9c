"""Subjects and series in a table that is read a block at a time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from batten.arrays import Floats
from batten.data.blocks import concatenated
from batten.data.table import Cell, Table
from batten.design.frame.block_frame import BlockFrame
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.subsample import SUBSAMPLE_CELLS
from batten.families.likelihood import Likelihood
from batten.methods.choosing.dependence import Dependence
from batten.selection.folds import DEFAULT_FOLDS, FoldSpec
from batten.selection.hashed_folds import HashedFolds

_SPARE_COLUMNS, _ROWS_FOR_EDGES = 50, 100_000


def leading_rows(frame: BlockFrame) -> ModelFrame:
    """The first blocks, with columns that the fit does not read. The subsample is too thin to hold neighbours."""
    reader, parts, cells = frame.sums.reader, list[Table](), 0
    read = set(reader.names)
    names = [*reader.names, *[name for name in reader.table.types if name not in read][:_SPARE_COLUMNS]]
    for block in range(len(reader.table.sizes)):
        part = reader.read(block, names)[0]
        parts.append(part.take(np.arange(part.rows), names))
        if (cells := cells + part.rows * max(len(names), 8)) >= SUBSAMPLE_CELLS / 2:
            break
    table = concatenated(parts)
    own = frame.sums.likelihood(table)
    # Rows that are sorted by the response may begin with one value of it.
    return replace(frame.subsample(), table=table, likelihood=own, source=None) if np.ptp(own.y) else frame.subsample()


def _levels(name: str, part: Table, _: Likelihood) -> set[Cell]:
    return set(part.levels(name)[0])


def _union(parts: Sequence[set[Cell]]) -> set[Cell]:
    return set().union(*parts)


def counted_in_full(found: Dependence, frame: BlockFrame) -> Dependence:
    if (subject := found.subject) is None:
        return found
    levels = frame.sums.total(partial(_levels, subject.column), _union, [subject.column])
    return replace(found, subject=subject.model_copy(update={"count": len(levels)}))


def _thinned(name: str, step: int, part: Table, _: Likelihood) -> Floats:
    return part.numbers(name)[::step].copy()


def folds_in_blocks(spec: FoldSpec | None, dependence: Dependence, frame: BlockFrame) -> HashedFolds:
    table = frame.subsample().table
    if spec is None or spec.columns or (name := dependence.column) is None:
        return HashedFolds.of(spec, table)
    if dependence.subject:
        return HashedFolds.of(spec.model_copy(update={"group": name}), table)
    x = frame.sums.total(partial(_thinned, name, 1 + frame.rows.used // _ROWS_FOR_EDGES), np.concatenate, [name])
    runs = dependence.runs(x, spec.folds or DEFAULT_FOLDS)
    return HashedFolds(runs.count, spec, None, runs)
