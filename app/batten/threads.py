"""Spreads independent pieces of one fit over the cores.

All fits share one pool, and BLAS is held to one thread, so fits that run together do not oversubscribe the machine.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import partial
from math import inf
from queue import Empty, SimpleQueue
from typing import TypeVar

from batten import machine, progress

Item = TypeVar("Item")
Answer = TypeVar("Answer")

CORES = machine.cores()
_WORTH_A_THREAD = 10_000
# Set where something else keeps the cores busy, as on a cluster's worker.
ALONE = ContextVar("alone", default=False)
_POOL = ThreadPoolExecutor(max(CORES - 1, 1), thread_name_prefix="batten")


def blocks(count: int, most: int) -> list[slice]:
    """Even parts of a range. They depend on the data alone, so that sums round the same on every machine."""
    pieces = max(-(-count // most), 1)
    return [slice(count * i // pieces, count * (i + 1) // pieces) for i in range(pieces)]


def _call(calls: Sequence[Callable[[], None]], k: int) -> None:
    calls[k]()


def spread(
    function: Callable[[Item], Answer], items: Iterable[Item], share: float = 0.0, size: float = inf
) -> list[Answer]:
    """`[function(item) for item in items]`, with help from idle threads. The items make up a `share` of progress.

    `size` is the rows that each item passes over, if those may be too few to be worth waking a thread.
    The caller takes the first item, which should be the longest, since only a pool's thread can go on to help it. It
    never waits for a helper that has not started, so calls may nest.
    """
    items = list(items)
    if not share and (len(items) == 1 or size < _WORTH_A_THREAD):
        progress.checkpoint()
        return [function(item) for item in items]
    waiting: SimpleQueue[int] = SimpleQueue()
    for position in range(1, len(items)):
        waiting.put(position)
    answers: dict[int, Answer] = {}
    failures: dict[int, Exception] = {}
    each = progress.reserve(share) / max(len(items), 1)

    def do(position: int) -> None:
        try:
            with progress.stage(each):
                answers[position] = function(items[position])
        except Exception as error:
            failures[position] = error

    def work() -> None:
        with suppress(Empty):
            while not failures:
                do(waiting.get_nowait())

    # The context carries NumPy's floating-point error state, and the progress.
    calls = [
        partial(copy_context().run, work)
        for _ in range(min(CORES, len(items)) - 1 if size >= _WORTH_A_THREAD and not ALONE.get() else 0)
    ]
    helpers = [_POOL.submit(_call, calls, k) for k in range(len(calls))]
    if items:
        do(0)
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    # A cancelled helper stays in the pool's queue until a thread is free, and must not hold the data there.
    calls.clear()
    if failures:
        raise failures[min(failures)]
    return [answers[position] for position in range(len(answers))]
