"""The datasets that a request can name: those uploaded, and the examples."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock

import numpy as np

from batten import limits
from batten.arrays import Ints
from batten.data.blocks import BlockTable, concatenated
from batten.data.describe import Dataset, ReadingEntry
from batten.data.files.options import Conventions, ReadOptions
from batten.data.inline import read_inline
from batten.data.table import Table
from batten.data.where import Clause, columns_tested, filtered
from batten.design.frame.new_rows import InlineColumns
from batten.design.frame.request import FitRequest
from batten.errors import DataError, LimitError, counted
from batten.inference.noise.columns import SPARE_COLUMNS, noise_columns
from batten.methods.method import Method
from batten.models.stored.document import Source
from batten.progress import counting
from batten.server.service.examples import EXAMPLES
from batten.server.service.saving import source_of
from batten.server.service.suggestion import suggest
from batten.server.service.suggestion.reading import Suggestion, SuggestionQuery
from batten.server.store.cache import LruCache
from batten.server.store.datasets import DatasetStore

_SAMPLED_BLOCKS, _FIRST_FITS = 8, 32
_IN_BLOCKS = "fit a path, a regression spline or an additive model, which go block by block without 'by' or classes"


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 10**7 else f"{size / 1e6:.2g} MB"


def _meeting(block: Table, where: Sequence[Clause]) -> Ints:
    return np.flatnonzero(np.logical_and.reduce([np.ones(block.rows, bool), *(one.met(block) for one in where)]))


class Catalogue:
    def __init__(self, store: DatasetStore, memory_bytes: int) -> None:
        self.store, self._memory_bytes, self._lock = store, memory_bytes, Lock()
        # Every page of a dataset asks for its first fit.
        self._first_fits = LruCache[Suggestion](_FIRST_FITS)

    def read_again(self, dataset_id: str, options: ReadOptions, leave_out: list[int]) -> Dataset:
        return self.store.add_reading(self._present(dataset_id), options, leave_out)

    def memory_to_read(self, dataset_id: str) -> int:
        return self.store.memory_to_read(self._present(dataset_id))

    def describe(self, dataset_id: str) -> Dataset:
        return self.store.describe(self._present(dataset_id))

    def file(self, dataset_id: str) -> Path:
        return self.store.file(self._present(dataset_id))

    def rename(self, dataset_id: str, name: str) -> Dataset:
        return self.store.rename(self._present(dataset_id), name)

    def readings(self, dataset_id: str, offset: int, limit: int) -> tuple[list[ReadingEntry], int]:
        return self.store.readings(self._present(dataset_id), offset, limit)

    def stored(self, data: str | InlineColumns) -> Table:
        return self.store.table(self._present(data)) if isinstance(data, str) else read_inline(data, "data")

    def table(self, data: str | InlineColumns) -> Table:
        table = self.stored(data)
        return self._loaded(table, list(table.types), "This") if isinstance(table, BlockTable) else table

    def for_fit(self, method: Method, sent: FitRequest) -> tuple[FitRequest, Table]:
        """The request with any formula read, and its table."""
        request = sent.resolved(table := self.stored(sent.data))
        return request, self._needed(method, request, request.with_response(table))

    def _needed(self, method: Method, request: FitRequest, table: Table) -> Table:
        """A large table stays in its blocks if the fit can work on those. Otherwise the columns used are loaded."""
        by = getattr(request, "by", None)
        in_blocks = by is None and request.in_blocks and request.failures is None
        if not isinstance(table, BlockTable) or (in_blocks and request.missing != "fill"):
            return table
        used = {by, *request.columns(table), *request.shown_columns, *columns_tested(request.where)}
        for name in used - {None}:
            table.type_of(str(name))
        # The search for noise reads a few more columns, if there is room for them.
        spare = noise_columns(table, request)[:SPARE_COLUMNS]
        used |= set(spare) if table.bytes_of([*map(str, used), *spare]) <= self._memory_bytes // 4 else set()
        # A default `x` is every column that is left, so it is the same list after this.
        who = f"This fit by {method.name}" if by is None else "A fit for each group"
        names = [name for name in table.types if name in used]
        if request.failures is not None:
            return self._loaded(table, names, "Counting 'failures'", "give 'trials' in its place")
        if in_blocks:
            return self._loaded(table, names, "Filling missing values", "leave 'missing' out, to go block by block")
        return self._loaded(table, names, who)

    def _loaded(self, table: BlockTable, names: list[str], who: str, way_out: str = _IN_BLOCKS) -> Table:
        if (size := table.bytes_of(names)) > self._memory_bytes // 4:
            raise LimitError(
                f"{who} needs the table in memory: {_megabytes(size)} for {counted(len(names), 'column')} of "
                f"{sum(table.sizes):,} rows, where a quarter of BATTEN_MEMORY_BYTES is "
                f"{_megabytes(self._memory_bytes // 4)}. Raise that; or {way_out}."
            )
        return table.whole(names)

    def sample(self, dataset_id: str) -> Table:
        """The table; or of one in blocks, rows from a few of those."""
        table = self.stored(dataset_id)
        if not isinstance(table, BlockTable):
            return table
        chosen = np.unique(np.linspace(0, len(table.sizes) - 1, _SAMPLED_BLOCKS).astype(np.int64)).tolist()
        parts = (table.read(block, list(table.types)) for block in chosen)
        return concatenated([part.take(np.arange(0, part.rows, len(chosen))) for part in parts])

    def kept(self, dataset_id: str, where: Sequence[Clause]) -> Table:
        """The rows that meet a filter; or of a table in blocks, some of those from the first block to the last."""
        table = self.stored(dataset_id)
        if not isinstance(table, BlockTable):
            return filtered(table, where)
        tested = list(dict.fromkeys(columns_tested(where))) or list(table.types)[:1]
        for name in tested:
            table.type_of(name)
        met = [k for k in counting(range(len(table.sizes))) if len(_meeting(table.read(k, tested), where))]
        if not met:
            raise DataError("No row meets 'where'. Loosen the filter.")
        chosen = np.unique(np.linspace(0, len(met) - 1, _SAMPLED_BLOCKS).astype(np.int64)).tolist()
        parts = (table.read(met[k], list(table.types)) for k in chosen)
        return concatenated([part.take(_meeting(part, where)[:: len(chosen)]) for part in parts])

    def rows(self, dataset_id: str, wanted: range, names: Callable[[Table], list[str]]) -> tuple[Table, int]:
        """Those that there are of some rows, and how many the table has."""
        table = self.stored(dataset_id)
        sizes, chosen = table.sizes if isinstance(table, BlockTable) else [table.rows], names(table)
        starts = np.cumsum([0, *sizes])
        rows = np.arange(min(wanted.start, starts[-1]), min(wanted.stop, starts[-1]))
        limits.require(len(rows) * len(chosen), limits.PAGE_CELLS, "cells", "Lower 'limit' or 'column_limit'.")
        if not isinstance(table, BlockTable) or not len(rows) or not chosen:
            return table.take(rows if chosen else rows[:0], chosen), int(starts[-1])
        block = np.searchsorted(starts, rows, "right") - 1
        parts = [table.read(k, chosen).take(rows[block == k] - starts[k]) for k in np.unique(block).tolist()]
        return concatenated(parts), int(starts[-1])

    def source(self, data: str | InlineColumns, table: Table) -> Callable[[], Source]:
        """The name is read now, since the dataset may be deleted while it is fitted."""
        if not isinstance(data, str):
            return lambda: source_of(table, None, None)
        dataset, stored = self.describe(data), self.stored(data)
        return lambda: source_of(stored, data, dataset.name, Conventions.of(dataset.format, dataset.options))

    def delete(self, dataset_id: str, all_readings: bool) -> None:
        self.store.delete(self._present(dataset_id), all_readings)
        self._first_fits.drop(dataset_id)

    def suggestion(self, dataset_id: str, asked: SuggestionQuery) -> Suggestion:
        if dataset_id in EXAMPLES and asked.met_by(EXAMPLES[dataset_id].suggestion):
            return EXAMPLES[dataset_id].suggestion
        columns, bare = self.describe(dataset_id).columns, asked == SuggestionQuery()
        if not (found := self._first_fits.get(dataset_id) if bare else None):
            found = suggest(dataset_id, columns, self.sample(dataset_id), asked)
            if bare:
                self._first_fits.put(dataset_id, found, 1)
        return found

    def _present(self, dataset_id: str) -> str:
        """Stores an example on its first use."""
        if example := EXAMPLES.get(dataset_id):
            with self._lock:
                if not self.store.has(dataset_id):
                    with self.store.folder.draft() as draft:
                        draft.write_bytes(example.file.read_bytes())
                        self.store.add(example.title, draft, ReadOptions(), dataset_id)
        return dataset_id
