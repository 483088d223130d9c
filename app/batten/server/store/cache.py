"""Stored things never change, so the recently used ones are also kept in memory."""

from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

Thing = TypeVar("Thing")


class LruCache(Generic[Thing]):
    def __init__(self, max_bytes: int) -> None:
        self._things: OrderedDict[str, tuple[Thing, int]] = OrderedDict()
        self._room, self._lock = max_bytes, Lock()
        self._loading = [Lock() for _ in range(16)]

    def get(self, key: str) -> Thing | None:
        with self._lock:
            if key not in self._things:
                return None
            self._things.move_to_end(key)
            return self._things[key][0]

    def fetch(self, key: str, load: Callable[[], Thing]) -> Thing:
        """`load` also puts it here. Callers that want the same thing at once wait for one of them to do that."""
        if (thing := self.get(key)) is not None:
            return thing
        with self._loading[hash(key) % len(self._loading)]:
            return load() if (thing := self.get(key)) is None else thing

    def put(self, key: str, thing: Thing, size: int) -> None:
        self.drop(key)
        with self._lock:
            self._things[key] = thing, size
            self._room -= size
            # The newest stays whatever its size: it is about to be used.
            while len(self._things) > 1 and self._room < 0:
                self._room += self._things.popitem(last=False)[1][1]

    def drop(self, key: str) -> None:
        with self._lock:
            self._room += self._things.pop(key, (None, 0))[1]
