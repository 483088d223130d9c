"""Work whose caller comes back for the answer."""

import secrets
from concurrent.futures import Future
from dataclasses import dataclass, field

from batten.errors import BattenError, StoreError
from batten.logs import log
from batten.results.common import Problem
from batten.results.jobs import Job, Status, ending
from batten.server.service.queue import Work
from batten.server.store.database import now
from batten.server.store.jobs import JobStore


@dataclass(frozen=True)
class LiveJob:
    """`ended` is set once the outcome is on record."""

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
        outcome = live.work.outcome.result()
        try:
            self.store.end(job_id, live.progress, Problem.of(outcome) if isinstance(outcome, BattenError) else outcome)
            del self.live[job_id]
        except StoreError:
            log.error("a job's outcome could not be stored, and is held in memory")
        finally:
            live.ended.set_result(None)

    def read(self, job_id: str) -> tuple[Job, bytes | None]:
        """The job, and apart from it its result as JSON."""
        if (live := self.live.get(job_id)) is None:
            return self.store.read(job_id)
        status: Status = "running" if live.work.started else "queued"
        job = Job(id=job_id, status=status, progress=live.progress, created=live.created)
        if not live.ended.done():
            return job, None
        outcome = live.work.outcome.result()
        job.error = Problem.of(outcome) if isinstance(outcome, BattenError) else None
        job.status = ending(job.error)
        return job, outcome if isinstance(outcome, bytes) else None

    def forget(self, job_id: str) -> None:
        self.live.pop(job_id, None)
        self.store.forget(job_id)
