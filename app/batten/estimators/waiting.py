"""Runs work so that Ctrl+C stops it at once, and says how it is getting on."""

import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from batten.errors import BattenWarning, Notice
from batten.progress import in_background

Answer = TypeVar("Answer")
_QUIET_SECONDS = 2
_COMPILING = "Batten is compiling what this fit needs. Each kind of fit does so once after installing."
_PACKAGE = str(Path(__file__).parents[1])


class _OneBlasThread:
    """The limit is the whole process's, so it is lifted only when the last of several fits ends."""

    def __init__(self) -> None:
        self._controller, self._lock, self._users = ThreadpoolController(), Lock(), 0

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.restore_original_limits()


@cache
def _blas() -> _OneBlasThread:
    return _OneBlasThread()


def _watched() -> bool:
    """A line that is written over suits a terminal or a notebook, and would litter a log."""
    return sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)


@cache
def _say_compiling() -> None:
    print(_COMPILING, file=sys.stderr, flush=True)


def patiently(doing: str, work: Callable[[], Answer]) -> Answer:
    began, line = time.monotonic(), ""
    with _blas().held(), in_background(work) as (progress, answer, ended):
        try:
            while not ended(0.2):
                if progress.compiling:
                    _say_compiling()
                if (seconds := time.monotonic() - began) > _QUIET_SECONDS and _watched():
                    line = f"{doing}: {progress.done:.0%} after {seconds:.0f} s"
                    print(line, end="\r", file=sys.stderr, flush=True)
        finally:
            if line:
                print(" " * len(line), end="\r", file=sys.stderr, flush=True)
        return answer.result()


def warn_of(notices: Iterable[Notice]) -> None:
    """Each points at the caller's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    for notice in notices:
        warnings.warn(BattenWarning(notice.message, notice.code), stacklevel=level)
