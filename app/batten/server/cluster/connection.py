"""The connection to a Dask scheduler, which is made when it is wanted and made again when it is lost."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Lock, Thread
from typing import Any

from distributed import Client

from batten.errors import ClusterError

PATIENCE_SECONDS = 3


class SchedulerConnection:
    def __init__(self, address: str) -> None:
        self._address, self._lock, self._attempt = address, Lock(), Thread()
        self.client: Any = None

    def close(self) -> None:
        if (client := self.client) is not None:
            self.client = None
            with suppress(Exception):
                client.close(timeout=1)

    def _connect(self) -> None:
        with suppress(Exception):
            self.client = Client(self._address, timeout=PATIENCE_SECONDS, set_as_default=False, name="batten")

    def _connected(self) -> Any:
        """Dask's timeout does not cover a scheduler that accepts a connection and then says nothing. So the attempt
        has a thread of its own, and callers share it."""
        with self._lock:
            if self.client is not None:
                return self.client
            if not self._attempt.is_alive():
                self._attempt = Thread(target=self._connect, daemon=True)
                self._attempt.start()
            attempt = self._attempt
        attempt.join(PATIENCE_SECONDS + 1)
        if (client := self.client) is None:
            raise ConnectionError
        return client

    @contextmanager
    def using(self) -> Iterator[Any]:
        """Dask reports a lost scheduler in many ways. The next call connects anew."""
        client = None
        try:
            yield (client := self._connected())
        except Exception as error:
            with self._lock:
                if client is not None and client is self.client:
                    self.client = None
                    Thread(target=partial(client.close, timeout=1), daemon=True).start()
            raise ClusterError(
                f"The cluster's scheduler at {self._address} does not answer. Start it, and try again."
            ) from error

    def workers(self) -> dict[str, dict[str, Any]]:
        """What the scheduler knows of each worker that is there."""

        def ask() -> dict[str, dict[str, Any]]:
            with self.using() as client:
                found = client.sync(client.scheduler.identity, n_workers=-1, callback_timeout=PATIENCE_SECONDS)
                return dict(found["workers"])

        # An old connection may be to a scheduler that has since been replaced.
        if self.client is not None:
            with suppress(ClusterError):
                return ask()
        return ask()
