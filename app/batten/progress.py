"""How long work says how far it is, and learns that it is no longer wanted.

Work owns a part of the whole. A `share` is always of what is left of that part, so progress never falls or passes 1,
however steps nest or repeat. Outside `watching`, all of this does nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock, Thread
from typing import TypeVar

Item = TypeVar("Item")


class Cancelled(Exception):
    pass


@dataclass
class Progress:
    done: float = 0.0
    cancelled: bool = False
    compiling: bool = False
    lock: Lock = field(default_factory=Lock)


@dataclass
class _Part:
    progress: Progress
    left: float


_PART: ContextVar[_Part | None] = ContextVar("part", default=None)


def checkpoint() -> None:
    """Stops cancelled work. Every loop that may run for long calls this, or something here that does."""
    if (part := _PART.get()) is not None and part.progress.cancelled:
        raise Cancelled


def note_compiling() -> None:
    if (part := _PART.get()) is not None:
        part.progress.compiling = True


def reserve(share: float) -> float:
    """Sets aside a share of the current part, to be handed to `stage` or `credit`."""
    if (part := _PART.get()) is None or not share:
        return 0.0
    with part.progress.lock:
        amount = share * part.left
        part.left -= amount
    return amount


def credit(amount: float) -> None:
    if amount and (part := _PART.get()) is not None:
        with part.progress.lock:
            part.progress.done += amount
    checkpoint()


def advance(share: float) -> None:
    """One more step of a loop of unknown length."""
    credit(reserve(share))


def counting(items: Sequence[Item], share: float = 0.9) -> Iterator[Item]:
    each = reserve(share) / max(len(items), 1)
    for item in items:
        yield item
        credit(each)


@contextmanager
def _owning(part: _Part) -> Iterator[None]:
    token = _PART.set(part)
    try:
        checkpoint()
        yield
    finally:
        _PART.reset(token)
        with part.progress.lock:
            part.progress.done += 0.0 if part.progress.cancelled else part.left


@contextmanager
def stage(amount: float) -> Iterator[None]:
    """Makes a reserved amount the current part."""
    if (part := _PART.get()) is None:
        yield
    else:
        with _owning(_Part(part.progress, amount)):
            yield


@contextmanager
def watching(progress: Progress) -> Iterator[None]:
    with _owning(_Part(progress, 1.0)):
        yield


@contextmanager
def in_background(work: Callable[[], Item]) -> Iterator[tuple[Progress, Future[Item], Callable[[float], bool]]]:
    """On a thread, so that Ctrl+C acts at once. Also gives a function that waits a while, and says if it has ended.
    Leaving cancels it."""
    progress, answer = Progress(), Future[Item]()

    def run() -> None:
        try:
            with watching(progress):
                answer.set_result(work())
        except BaseException as error:
            answer.set_exception(error)

    Thread(target=run, daemon=True).start()
    try:
        yield progress, answer, lambda seconds: bool(wait([answer], seconds).done)
    finally:
        progress.cancelled = True
        # Interrupted work gets a moment to clear up.
        wait([answer], 2)
