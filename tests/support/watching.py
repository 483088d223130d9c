"""The memory of a real server and its children."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event

import psutil

# A server that has added this much is ended, before the machine suffers.
_RUNAWAY_BYTES = 5 * 10**9


def _held(server):
    total = 0
    for process in server, *server.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


@contextmanager
def added_memory(pid):
    """A function that gives the most bytes that were added since it was last called."""
    server, done = psutil.Process(pid), Event()
    seen = [before := _held(server)]

    def watch():
        while not done.wait(0.02):
            seen.append(held := _held(server))
            if held - before > _RUNAWAY_BYTES:
                server.kill()

    def most():
        found, seen[:] = max(seen), [_held(server)]
        return found - before

    with ThreadPoolExecutor(1) as watcher:
        watcher.submit(watch)
        try:
            yield most
        finally:
            done.set()
