"""The datasets that a request can name: those uploaded, and the examples."""

from collections.abc import Callable
from threading import Lock

from batten.methods.request import Columns
from batten.saved.document import Source
from batten.service.examples import EXAMPLES, Suggestion
from batten.service.saving import source_of
from batten.service.suggest import Wish, suggest
from batten.store.datasets import DatasetStore
from batten.table.describe import Dataset
from batten.table.inline import read_inline
from batten.table.model import Table
from batten.table.options import ReadOptions


class Catalogue:
    def __init__(self, store: DatasetStore) -> None:
        self.store, self._lock = store, Lock()

    def read_again(self, dataset_id: str, options: ReadOptions) -> Dataset:
        return self.store.add_reading(self._present(dataset_id), options)

    def describe(self, dataset_id: str) -> Dataset:
        return self.store.describe(self._present(dataset_id))

    def table(self, data: str | Columns) -> Table:
        return self.store.table(self._present(data)) if isinstance(data, str) else read_inline(data, "data")

    def source(self, data: str | Columns, table: Table) -> Callable[[], Source]:
        """The name is read now, since the dataset may be deleted while it is fitted."""
        if not isinstance(data, str):
            return lambda: source_of(table, None, None)
        name = self.describe(data).name
        return lambda: source_of(table, data, name)

    def delete(self, dataset_id: str) -> None:
        self.store.delete(self._present(dataset_id))

    def suggestion(self, dataset_id: str, wish: Wish) -> Suggestion:
        if dataset_id in EXAMPLES and wish.granted_by(EXAMPLES[dataset_id].suggestion):
            return EXAMPLES[dataset_id].suggestion
        return suggest(dataset_id, self.describe(dataset_id).columns, self.table(dataset_id), wish)

    def _present(self, dataset_id: str) -> str:
        """Stores an example on its first use."""
        if example := EXAMPLES.get(dataset_id):
            with self._lock:
                if not self.store.has(dataset_id):
                    with self.store.folder.draft() as draft:
                        draft.write_bytes(example.file.read_bytes())
                        self.store.add(example.title, draft, ReadOptions(), dataset_id)
        return dataset_id
