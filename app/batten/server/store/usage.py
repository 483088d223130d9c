"""How much the data directory holds, counted at the start and kept up as files come and go."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from threading import Lock

from batten.errors import StoreError

_ARRIVING: ContextVar[tuple[Path, ...]] = ContextVar("arriving", default=())


class Usage:
    """Only plain files count. An imported table is a folder: the owner put it there, and it may be of any size."""

    def __init__(self) -> None:
        self._sizes: dict[Path, int] = {}
        self._total, self._lock = 0, Lock()

    def count(self, files: Iterable[Path]) -> None:
        """Takes them as they now are, there or gone."""
        with self._lock:
            for file in files:
                self._note(file)

    def _note(self, file: Path) -> None:
        self._total -= self._sizes.pop(file, 0)
        if size := _size(file):
            self._sizes[file] = size
            self._total += size

    @contextmanager
    def expecting(self, files: Iterable[Path]) -> Iterator[None]:
        """Those that are not there yet must be admitted before their row is committed."""
        outer = _ARRIVING.set((*_ARRIVING.get(), *(file for file in files if not file.exists())))
        try:
            yield
        finally:
            _ARRIVING.reset(outer)

    def admit(self, besides: int, limit: int | None) -> None:
        """Counts the files that this thread has brought, or refuses them. With none, as in deleting, all is well."""
        new = [file for file in _ARRIVING.get() if file.is_file()]
        with self._lock:
            needed = self._total + besides + sum(_size(file) - self._sizes.get(file, 0) for file in new)
            if new and limit is not None and needed > limit:
                raise StoreError(
                    f"With this the data directory would hold {needed:,} bytes, and its limit is {limit:,}. "
                    "Delete datasets, models or jobs, or raise BATTEN_MAX_DATA_BYTES."
                )
            for file in new:
                self._note(file)


def _size(file: Path) -> int:
    try:
        return file.stat().st_size if file.is_file() else 0
    except FileNotFoundError:
        return 0
