"""Work that may leave this process. Methods call `fan_out`, and do not know where it runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

from batten.threads import spread

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Work that one core would do sooner than this is not worth sending.
WORTH_SENDING = 2.0


class Executor(ABC):
    @abstractmethod
    def map(
        self, function: Callable[[Shared, Item], Answer], shared: Shared, items: Sequence[Item], share: float
    ) -> list[Answer]:
        """`[function(shared, item) for item in items]`, which make up a `share` of progress."""

    def close(self) -> None:
        return None


class Threads(Executor):
    def map(
        self, function: Callable[[Shared, Item], Answer], shared: Shared, items: Sequence[Item], share: float
    ) -> list[Answer]:
        return spread(partial(function, shared), items, share)


THREADS = Threads()
_CHOSEN: ContextVar[Executor] = ContextVar("executor", default=THREADS)


@contextmanager
def using(executor: Executor) -> Iterator[None]:
    token = _CHOSEN.set(executor)
    try:
        yield
    finally:
        _CHOSEN.reset(token)


def fan_out(
    function: Callable[[Shared, Item], Answer], shared: Shared, items: Sequence[Item], share: float, seconds: float
) -> list[Answer]:
    """`function` has a name in its module, and `shared` holds all the data. `seconds` is a guess at one core's time."""
    return (_CHOSEN.get() if seconds >= WORTH_SENDING else THREADS).map(function, shared, items, share)
