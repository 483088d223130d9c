"""Sends batches to the workers of a Dask scheduler, and outlives the loss of either."""

import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from threading import Lock, Thread
from typing import Any

from distributed import Client, Future, KilledWorker

from batten.errors import ClusterError, listed
from batten.executor import THREADS, Answer, Executor, Item, Shared
from batten.logs import log
from batten.progress import checkpoint, credit, reserve, stage
from batten.server.cluster.worker import Parcel, identity, run_batch
from batten.threads import blocks

_PATIENCE_SECONDS = 3
# A worker's first call imports Batten, and a large parcel takes a while.
_SLOW_SECONDS = 600
_BATCHES_A_THREAD, _ROUNDS = 8, 4


class Cluster(Executor):
    def __init__(self, address: str) -> None:
        self._address, self._lock = address, Lock()
        self._client: Any = None
        self._attempt, self._identity = Thread(), identity()

    def close(self) -> None:
        if (client := self._client) is not None:
            self._client = None
            with suppress(Exception):
                client.close(timeout=1)

    def _connect(self) -> None:
        with suppress(Exception):
            self._client = Client(self._address, timeout=_PATIENCE_SECONDS, set_as_default=False, name="batten")

    def _connected(self) -> Any:
        """Dask's timeout does not cover a scheduler that accepts a connection and then says nothing. So the attempt
        has a thread of its own, and callers share it."""
        with self._lock:
            if self._client is not None:
                return self._client
            if not self._attempt.is_alive():
                self._attempt = Thread(target=self._connect, daemon=True)
                self._attempt.start()
            attempt = self._attempt
        attempt.join(_PATIENCE_SECONDS + 1)
        if (client := self._client) is None:
            raise ConnectionError
        return client

    @contextmanager
    def _scheduler(self) -> Iterator[Any]:
        """Dask reports a lost scheduler in many ways. The next call connects anew."""
        client = None
        try:
            yield (client := self._connected())
        except Exception as error:
            with self._lock:
                if client is not None and client is self._client:
                    self._client = None
                    Thread(target=partial(client.close, timeout=1), daemon=True).start()
            raise ClusterError(
                f"The cluster's scheduler at {self._address} does not answer. Start it, and try again."
            ) from error

    def _threads(self) -> dict[str, int]:
        """Of each worker that is there."""

        def ask() -> dict[str, int]:
            with self._scheduler() as client:
                return dict(client.sync(client.scheduler.ncores, callback_timeout=_PATIENCE_SECONDS))

        # An old connection may be to a scheduler that has since been replaced.
        if self._client is not None:
            with suppress(ClusterError):
                return ask()
        return ask()

    def _slowly(self, call: Callable[[], Any]) -> Any:
        """A call that may rightly take long, during which the work may be cancelled or the scheduler lost. None if it
        fails, as it does when a worker dies under it."""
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
            self._threads()
        return found[0] if found else None

    def _crew(self) -> dict[str, int]:
        """The workers that run this very Batten. They are asked each time, since another may take over an address."""
        threads = self._threads()
        with self._scheduler() as client:
            ask = partial(client.run, identity, workers=list(threads), on_error="return")
        crew, others = {}, set[str]()
        for address, answer in ((threads and self._slowly(ask)) or {}).items():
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
        done: dict[int, list[Answer]] = {}
        for _ in range(_ROUNDS):
            waiting = {place: batch for place, batch in enumerate(batches) if place not in done}
            if not crew:
                log.warning("the cluster has no worker, so the work runs here")
                with stage(amount * sum(map(len, waiting.values()))):
                    rest = iter(THREADS.map(function, shared, [item for one in waiting.values() for item in one], 1.0))
                done |= {place: [next(rest) for _ in batch] for place, batch in waiting.items()}
            else:
                for place, answers in self._round(Parcel(function, shared), waiting, list(crew)):
                    done[place] = answers
                    credit(amount * len(answers))
            if len(done) == len(batches):
                return [answer for place in range(len(batches)) for answer in done[place]]
            crew = self._crew()
        raise ClusterError("The cluster's workers keep dying on this work. See their logs: they may need more memory.")

    def _round(self, parcel: Parcel, batches: dict[int, Sequence[Any]], crew: list[str]) -> Iterator[tuple[int, Any]]:
        """The answers as they come. Dask hands a dead worker's batches to the others; this ends early only if the
        parcel or the whole crew is lost."""
        with self._scheduler() as client:
            send = partial(
                client.scatter, [parcel], workers=crew, broadcast=True, hash=False, timeout=_PATIENCE_SECONDS
            )
        if not (sent := self._slowly(send)):
            return
        with self._scheduler():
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
                    future = futures.pop(place)
                    outcome = self._slowly(partial(_outcome, future))
                    if isinstance(outcome, bytes):
                        yield place, pickle.loads(outcome)
                    elif outcome is not None:
                        failures[place] = outcome
                if time.monotonic() - asked > 0.5:
                    if self._threads().keys().isdisjoint(crew) or client is not self._client:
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


def _outcome(future: Future) -> bytes | BaseException | None:
    """None if it was lost with its workers."""
    if future.status == "finished":
        return bytes(future.result(timeout=_SLOW_SECONDS))
    error = future.exception(timeout=_PATIENCE_SECONDS) if future.status == "error" else None
    return None if isinstance(error, KilledWorker) else error
