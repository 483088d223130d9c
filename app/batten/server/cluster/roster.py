"""Which workers are able to work. Dask waits minutes on one that is silent, and for ever on one that it has paused."""

import time
from collections.abc import Collection
from threading import Lock
from typing import Any

from batten.logs import log
from batten.server.cluster.connection import SchedulerConnection

# A worker's heart beats twice a second, or every 2 s in a cluster of 200.
_STALL_SECONDS = 5


class Stalled(Exception):
    def __init__(self, workers: set[str]) -> None:
        self.workers = workers


class Roster:
    def __init__(self, connection: SchedulerConnection) -> None:
        self._connection, self._lock = connection, Lock()
        # Each worker's last beat, or None while it is paused, and since when. The scheduler's clock may not be ours.
        self._pulses: dict[str, tuple[float | None, float]] = {}
        self.stalled: set[str] = set()

    def ready(self) -> dict[str, int]:
        """The threads of each worker that would take work now."""
        workers, stalled = self._look()
        return {name: one["nthreads"] for name, one in workers.items() if _beat(one) and name not in stalled}

    def present(self, crew: Collection[str]) -> bool:
        """Whether any of the crew is still there. Raises `Stalled` for those that are there, but hold work up."""
        workers, stalled = self._look()
        if stalled := stalled.intersection(crew):
            log.warning("workers are paused or silent, and are left out", extra={"fields": {"workers": [*stalled]}})
            raise Stalled(stalled)
        return not workers.keys().isdisjoint(crew)

    def _look(self) -> tuple[dict[str, dict[str, Any]], set[str]]:
        asked, workers = time.monotonic(), self._connection.workers()
        with self._lock:
            pulses = {name: (_beat(one), time.monotonic()) for name, one in workers.items()}
            same = {name: old for name, old in self._pulses.items() if name in pulses and old[0] == pulses[name][0]}
            self._pulses = pulses | same
            self.stalled = {name for name, (_, since) in same.items() if asked - since > _STALL_SECONDS}
            return workers, self.stalled


def _beat(worker: dict[str, Any]) -> float | None:
    return float(worker["last_seen"]) if worker["status"] == "running" else None
