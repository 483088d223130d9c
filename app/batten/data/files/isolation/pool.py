"""The children of this process. They are kept between calls, since one takes half a second to import Polars.

Nobody knows what a file will take until it is read. So calls start at once, and while the children together hold too
much, the largest is killed. Unless it was too large by itself it has a second turn, in which the others give way.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Lock, Thread

from batten.data.files.isolation.channel import Answered
from batten.data.files.isolation.child import TICK, Child, NoChild

# How long a child stays idle if it has swollen, or if there is another.
_SWOLLEN_SECONDS, _SPARE_SECONDS = 3, 60


class PastLimit(Exception):
    """One call alone took more memory than all may have."""


class _Crowded(Exception):
    pass


class Children:
    """`healthy` is false from when a child fails to start until one does. One is tried every second."""

    def __init__(self) -> None:
        self.healthy = True
        self._idle: list[Child] = []
        # Whether each began lean, so that what it holds is its call's own.
        self._busy: dict[Child, bool] = {}
        self._favoured: Child | None = None
        self._lock, self._second_turn, self._looked = Lock(), Lock(), 0.0
        self._tidier = Thread(target=self._tidy, name="tidy", daemon=True)

    def prepare(self) -> None:
        """Has a child ready for the next call. If none can start now, that call will say why."""
        with self._lock, suppress(NoChild):
            if self._tidier.ident is None:
                self._tidier.start()
            if not self._idle and not self._busy:
                self._idle.append(self._new())

    def _new(self) -> Child:
        try:
            return Child()
        except NoChild:
            self.healthy = False
            raise

    def run(self, call: Callable[[], object], memory: int, meanwhile: Callable[[], None]) -> Answered:
        """`memory` is for all children together. If `meanwhile` raises, the call's child is killed."""
        answer = self._attempt(call, memory, meanwhile, favoured=False)
        if not isinstance(answer.error, _Crowded):
            return answer
        while not self._second_turn.acquire(timeout=TICK):
            meanwhile()
        try:
            return self._attempt(call, memory, meanwhile, favoured=True)
        finally:
            self._second_turn.release()

    def _attempt(self, call: Callable[[], object], memory: int, check: Callable[[], None], favoured: bool) -> Answered:
        def meanwhile() -> None:
            check()
            self._hold_to(memory)

        child, answer = self._take(favoured), Answered(sound=False)
        try:
            answer = child.ask(call, memory, meanwhile)
            self.healthy |= child.started
        except NoChild:
            self.healthy = False
            raise
        finally:
            self._give_back(child, answer.sound)
        return answer

    def _take(self, favoured: bool) -> Child:
        with self._lock:
            self._end_idle(lambda child: not child.alive or (favoured and not child.lean))
            child = self._idle.pop() if self._idle else self._new()
            self._busy[child] = child.lean
            self._favoured = child if favoured else self._favoured
        return child

    def _give_back(self, child: Child, sound: bool) -> None:
        with self._lock:
            del self._busy[child]
            self._favoured = None if child is self._favoured else self._favoured
            if sound and not child.why_killed:
                child.idle_since = time.monotonic()
                self._idle.append(child)
                return
        child.end()
        if self.healthy:
            self.prepare()

    def _hold_to(self, memory: int) -> None:
        with self._lock:
            if time.monotonic() - self._looked < TICK / 2:
                return
            self._looked = time.monotonic()
            sizes = {child: child.memory() for child in [*self._idle, *self._busy] if not child.why_killed}
            while sum(sizes.values()) > memory:
                child = max(sizes, key=lambda one: self._dispensable(one, sizes[one], memory))
                if child in self._idle:
                    self._idle.remove(child)
                    child.end()
                else:
                    child.kill(PastLimit() if sizes[child] > memory and self._busy[child] else _Crowded())
                del sizes[child]

    def _dispensable(self, child: Child, size: int, memory: int) -> tuple[bool, bool, bool, int]:
        return size > memory, child in self._idle, child is not self._favoured, size

    def _end_idle(self, unwanted: Callable[[Child], bool]) -> None:
        for child in list(filter(unwanted, self._idle)):
            self._idle.remove(child)
            child.end()

    def _is_stale(self, child: Child) -> bool:
        """Allocators keep much of what a large read has freed."""
        idle = time.monotonic() - child.idle_since
        return (idle > _SWOLLEN_SECONDS and not child.lean) or (idle > _SPARE_SECONDS and child is not self._idle[-1])

    def _tidy(self) -> None:
        while True:
            time.sleep(1)
            with self._lock:
                for child in self._idle:
                    if not child.alive or child.started:
                        self.healthy = child.started
                self._end_idle(lambda child: not child.alive or self._is_stale(child))
            self.prepare()


CHILDREN = Children()
