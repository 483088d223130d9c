"""Numba's cache, changed so that no state of the disk stops a kernel from running, and processes share the work."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from itertools import count
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from numba.core import caching

from batten.logs import log
from batten.progress import note_compiling

# After this long, the process that is compiling a kernel is taken to be stopped.
_PATIENCE_SECONDS = 60
_ONLY_CACHED, _ONLY_KEPT = ContextVar("only_cached", default=False), ContextVar("only_kept", default=False)


class NotCached(Exception):
    pass


class NotKept(Exception):
    pass


@contextmanager
def _setting(flag: ContextVar[bool]) -> Iterator[None]:
    token = flag.set(True)
    try:
        yield
    finally:
        flag.reset(token)


def only_cached() -> AbstractContextManager[None]:
    """Within it, a kernel that would have to be compiled raises `NotCached`."""
    return _setting(_ONLY_CACHED)


def only_kept() -> AbstractContextManager[None]:
    """Within it, a kernel that was compiled and cannot be saved raises `NotKept`."""
    return _setting(_ONLY_KEPT)


class _InHome(caching.UserWideCacheLocator):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        # With no home, Numba would keep code in a folder named ~ wherever Batten was started, such as in /tmp.
        if not Path(self.get_cache_path()).is_absolute():
            raise FileNotFoundError
        super().ensure_cache_path()


class _ReadOnly:
    """Numba passes over a folder that it cannot write, though an image may have its kernels there."""

    def ensure_cache_path(self) -> None:
        pass


class _NamedReadOnly(_ReadOnly, caching.UserProvidedCacheLocator):  # type: ignore[misc]
    pass


class _BesideReadOnly(_ReadOnly, caching.InTreeCacheLocator):  # type: ignore[misc]
    pass


class _Places(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (
        caching.UserProvidedCacheLocator,
        caching.InTreeCacheLocator,
        _InHome,
        _NamedReadOnly,
        _BesideReadOnly,
    )


class _CodeFirst(caching.IndexDataCacheFile):  # type: ignore[misc]
    def save(self, key: Any, data: Any) -> None:
        """Numba writes the index first, which points at an older Batten's code until the new is written, if ever."""
        names = self._load_index()
        name = names.get(key) or next(one for one in map(self._data_name, count(1)) if one not in names.values())
        self._save_data(name, data)
        self._save_index(names | {key: name})


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Places

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CodeFirst

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Waits for any other process that is compiling this kernel, and makes the next one wait."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with ExitStack() as held:
            with suppress(OSError):
                lock = held.enter_context(Path(self._cache_file._index_path).with_suffix(".lock").open("w"))
                while not _ONLY_CACHED.get() and time.monotonic() < deadline:
                    with suppress(BlockingIOError, PermissionError):
                        fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        break
                    note_compiling()
                    time.sleep(0.02)
            yield

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, target_context)
        except (OSError, EOFError, UnpicklingError):
            self._forget()
            found = None
        if found is None:
            if _ONLY_CACHED.get():
                raise NotCached
            note_compiling()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except (OSError, EOFError, UnpicklingError):
            self._forget()
            if _ONLY_KEPT.get():
                raise NotKept from None
            _warn_once()

    def _forget(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


@cache
def _warn_once() -> None:
    log.warning(
        "the compiled kernels cannot be kept, so each start compiles them again: "
        "set NUMBA_CACHE_DIR to a private folder that can be written, on a disk with room"
    )
