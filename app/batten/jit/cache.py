"""Numba's cache, changed so that no state of the disk stops a kernel from running."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from numba.core import caching

from batten.logs import log
from batten.progress import note_compiling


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


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Places

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, target_context)
        except (OSError, EOFError, UnpicklingError):
            self._forget()
            found = None
        if found is None:
            note_compiling()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except (OSError, EOFError, UnpicklingError):
            # The index is written first, and may now point at the code of an older Batten.
            self._forget()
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
