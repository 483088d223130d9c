"""Sends batches to the workers of a Dask scheduler, and outlives the loss or the stalling of either."""

import pickle
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from threading import Thread
from typing import Any
from uuid import uuid4

from distributed import Future, KilledWorker

from batten.errors import ClusterError, listed
from batten.executor import THREADS, Answer, Executor, Item, Shared
from batten.logs import log
from batten.progress import checkpoint, credit, reserve, stage
from batten.server.cluster.connection import PATIENCE_SECONDS, SchedulerConnection
from batten.server.cluster.roster import Roster, Stalled
from batten.server.cluster.worker import Parcel, identity, run_batch
from batten.threads import blocks

# A worker's first call imports Batten, and a large parcel takes a while.
_SLOW_SECONDS = 600
_BATCHES_A_THREAD, _ROUNDS = 8, 4
_DYING = "The cluster's workers keep dying on this work. See their logs: they may need more memory."


class Cluster(Executor):
    def __init__(self, address: str) -> None:
        self._connection, self._identity = SchedulerConnection(address), identity()
        self._roster = Roster(self._connection)

    def close(self) -> None:
        self._connection.close()

    def _slowly(self, call: Callable[[], Any], crew: Collection[str]) -> Any:
        """A call that may rightly take long, during which the work may be cancelled, the scheduler lost or the crew
        stalled. None if it fails, as it does when a worker dies under it."""
        found = []

        def run() -> None:
            with suppress(Exception):
                found.append(call())

        (thread := Thread(target=run, daemon=True)).start()
        for _ in range(2 * _SLOW_SECONDS):
            thread.join(0.5)
            if not thread.is_alive():
                break
            checkpoint()
            self._roster.present(crew)
        return found[0] if found else None

    def _identities(self, workers: set[str]) -> dict[str, Any]:
        while workers:
            with self._connection.using() as client:
                ask = partial(client.run, identity, workers=sorted(workers), on_error="return")
            try:
                return self._slowly(ask, workers) or {}
            except Stalled as stalled:
                workers = workers - stalled.workers
        return {}

    def _crew(self) -> dict[str, int]:
        """The workers that run this very Batten. They are asked each time, since another may take over an address."""
        threads = self._roster.ready()
        crew, others = {}, set[str]()
        for address, answer in self._identities(set(threads)).items():
            if answer == self._identity:
                crew[address] = threads[address]
            elif isinstance(answer, str | ImportError):
                others.add(answer if isinstance(answer, str) else "none")
                log.warning("a worker runs another Batten, and is refused", extra={"fields": {"worker": address}})
        if others and not crew:
            raise ClusterError(
                f"The cluster's workers run Batten {listed(sorted(others))}, and this is {self._identity}. "
                "Install the same on all."
            )
        return crew

    def map(
        self, function: Callable[[Shared, Item], Answer], shared: Shared, items: Sequence[Item], share: float
    ) -> list[Answer]:
        crew, amount = self._crew(), reserve(share) / max(len(items), 1)
        count = _BATCHES_A_THREAD * max(sum(crew.values()), 1)
        batches = [items[part] for part in blocks(len(items), max(-(-len(items) // count), 1))]
        waiting, done = dict(enumerate(batches)), dict[int, list[Answer]]()
        for place, answers in self._rounds(Parcel(function, shared), waiting, list(crew)) if crew else ():
            done[place] = answers
            credit(amount * len(answers))
        if waiting:
            log.warning("the cluster has no worker that can work, so the work runs here")
            with stage(amount * sum(map(len, waiting.values()))):
                rest = iter(THREADS.map(function, shared, [item for one in waiting.values() for item in one], 1.0))
            done |= {place: [next(rest) for _ in batch] for place, batch in waiting.items()}
        return [answer for place in range(len(batches)) for answer in done[place]]

    def _rounds(self, parcel: Parcel, waiting: dict[int, Sequence[Any]], crew: list[str]) -> Iterator[tuple[int, Any]]:
        """Takes batches out of `waiting` as they are answered, until it or the crew is empty."""
        losses = 0
        while waiting and crew:
            try:
                for place, answers in self._round(parcel, dict(waiting), crew):
                    del waiting[place]
                    yield place, answers
            except Stalled as stalled:
                # Nobody joins, so stalls cannot go on for ever.
                crew = [address for address in self._roster.ready() if address in {*crew} - stalled.workers]
                continue
            if waiting:
                if (losses := losses + 1) == _ROUNDS:
                    raise ClusterError(_DYING)
                crew = list(self._crew())

    def _round(self, parcel: Parcel, batches: dict[int, Sequence[Any]], crew: list[str]) -> Iterator[tuple[int, Any]]:
        """The answers as they come. Dask hands a dead worker's batches to the others; this ends early only if the
        parcel or the whole crew is lost, or a worker stalls."""
        with self._connection.using() as client:
            send = partial(_send_in_turn if self._roster.stalled else _broadcast, client, parcel, crew)
        if not (sent := self._slowly(send, crew)):
            return
        with self._connection.using():
            futures: dict[int, Future] = {
                place: client.submit(run_batch, sent[0], batch, pure=False, workers=crew)
                for place, batch in batches.items()
            }
        failures: dict[int, BaseException] = {}
        try:
            asked = time.monotonic()
            while futures and not (failures and min(failures) < min(futures)):
                checkpoint()
                for place in [place for place, future in futures.items() if future.done()]:
                    outcome = self._slowly(partial(_outcome, futures[place]), crew)
                    del futures[place]
                    if isinstance(outcome, bytes):
                        yield place, pickle.loads(outcome)
                    elif outcome is not None:
                        failures[place] = outcome
                if time.monotonic() - asked > 0.5:
                    if not self._roster.present(crew) or client is not self._connection.client:
                        return
                    asked = time.monotonic()
                time.sleep(0.005)
            # As on threads, the earliest failure is the one that counts.
            if failures:
                raise failures[min(failures)]
        finally:
            # Letting go of a future cancels it, and does not wait for the scheduler.
            for future in *futures.values(), *sent:
                future.release()


def _broadcast(client: Any, parcel: Parcel, crew: list[str]) -> list[Future]:
    return list(client.scatter([parcel], workers=crew, broadcast=True, hash=False, timeout=PATIENCE_SECONDS))


def _send_in_turn(client: Any, parcel: Parcel, crew: list[str]) -> list[Future]:
    """Slower. But Dask runs one broadcast at a time, and a worker that stopped during one holds up all the rest."""
    key = f"Parcel-{uuid4().hex}"
    return [client.scatter({key: parcel}, workers=[address], timeout=PATIENCE_SECONDS)[key] for address in crew]


def _outcome(future: Future) -> bytes | BaseException | None:
    """None if it was lost with its workers."""
    if future.status == "finished":
        return bytes(future.result(timeout=_SLOW_SECONDS))
    error = future.exception(timeout=PATIENCE_SECONDS) if future.status == "error" else None
    return None if isinstance(error, KilledWorker) else error
