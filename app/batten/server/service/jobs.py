"""Work whose caller comes back for the answer."""

import secrets
from concurrent.futures import Future
from dataclasses import dataclass, field

from batten.errors import BattenError, StoreError
from batten.logs import log, now
from batten.results.common import Problem
from batten.results.jobs import Job, Status
from batten.server.service.queue import Work
from batten.server.store.jobs import JobStore


@dataclass(frozen=True)
class LiveJob:
    """`ended` is set once the store answers for it."""

    work: Work
    created: str = field(default_factory=now)
    ended: Future[None] = field(default_factory=Future)

    @property
    def progress(self) -> float:
        done = self.work.outcome.done() and isinstance(self.work.outcome.result(), bytes)
        return 1.0 if done else round(min(self.work.progress.done, 0.999), 3)


class Jobs:
    def __init__(self, store: JobStore) -> None:
        self.store = store
        self.live: dict[str, LiveJob] = {}

    def adopt(self, work: Work) -> Job:
        job_id, live = secrets.token_hex(8), LiveJob(work)
        live.ended.set_running_or_notify_cancel()
        self.store.begin(job_id, live.created)
        self.live[job_id] = live
        job = self.read(job_id)[0]
        work.outcome.add_done_callback(lambda _: self._record(job_id, live))
        return job

    def _record(self, job_id: str, live: LiveJob) -> None:
        """An end is told only from the store, so a restart cannot change it. With none there, it is `interrupted`."""
        try:
            self._store(job_id, live.progress, live.work.outcome.result())
        except StoreError:
            log.error("a job's end could not be stored")
        finally:
            del self.live[job_id]
            live.ended.set_result(None)

    def _store(self, job_id: str, progress: float, outcome: bytes | BattenError) -> None:
        if isinstance(outcome, BattenError):
            return self.store.end(job_id, progress, Problem.of(outcome))
        try:
            return self.store.end(job_id, progress, outcome)
        except StoreError as error:
            way_out = "Without 'Prefer: respond-async' a result is sent and not stored."
            return self._store(job_id, progress, StoreError(f"The result could not be kept. {error.detail} {way_out}"))

    def read(self, job_id: str) -> tuple[Job, bytes | None]:
        """The job, and apart from it its result as JSON."""
        if (live := self.live.get(job_id)) is None:
            return self.store.read(job_id)
        status: Status = "running" if live.work.started else "queued"
        return Job(id=job_id, status=status, progress=live.progress, created=live.created), None
