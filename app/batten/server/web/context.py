"""What routes share, and how their work leaves the event loop."""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from importlib.util import find_spec
from threading import Event
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request, Response
from pydantic import BaseModel

from batten.data.files.reader import FileReader
from batten.errors import BattenError, CancelledError
from batten.executor import THREADS, Executor
from batten.server.service.catalogue import Catalogue
from batten.server.service.groups import GroupedReply
from batten.server.service.jobs import Jobs
from batten.server.service.queue import Queue, Task
from batten.server.store.database import Database
from batten.server.store.datasets import DatasetStore
from batten.server.store.jobs import JobStore
from batten.server.store.models import ModelStore
from batten.server.web.access import Access
from batten.settings import Settings
from batten.threads import CORES

JSON = "application/json"


def encoded(result: BaseModel | GroupedReply) -> bytes:
    return result.json() if isinstance(result, GroupedReply) else result.__pydantic_serializer__.to_json(result)


def _executor(settings: Settings) -> Executor:
    if settings.cluster is None:
        return THREADS
    if find_spec("distributed") is None:
        raise BattenError("A cluster needs Dask. Install Batten with its extra: pip install '.[cluster]'.")
    from batten.server.cluster.dask import Cluster

    return Cluster(settings.cluster)


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    catalogue: Catalogue
    models: ModelStore
    jobs: Jobs
    queue: Queue
    executor: Executor
    reader: FileReader
    access: Access
    ready: Event = field(default_factory=Event)
    # Each kind of work has its own threads, so that none waits behind another.
    preparers: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(2 * CORES))
    predictors: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(4 * CORES))

    @classmethod
    def open(cls, settings: Settings) -> "Context":
        executor, database = _executor(settings), Database(settings.data_dir, settings.max_data_bytes)
        database.claim()
        held_bytes = min(settings.cache_bytes, settings.memory_bytes) // 8
        reader = FileReader(settings)
        datasets = DatasetStore(database, settings.cache_bytes, reader, held_bytes)
        models, jobs = ModelStore(database, settings.cache_bytes // 4), JobStore(database)
        for store in datasets, models, jobs:
            store.folder.recover()
        queue = Queue(settings.workers, settings.queue_length, settings.memory_bytes, executor)
        catalogue = Catalogue(datasets, settings.memory_bytes)
        return cls(settings, database, catalogue, models, Jobs(jobs), queue, executor, reader, Access(settings))

    def close(self) -> None:
        self.queue.stop()
        self.executor.close()
        self.reader.close()
        self.database.release()

    async def answer(
        self, request: Request, prepare: Callable[[], Task], status: int = 200, kind: str = JSON
    ) -> Response:
        """Queues the task. A caller who prefers that gets a job; one who hangs up cancels the work."""
        work, patience = self.queue.join(), _patience(request) if (status, kind) == (200, JSON) else None
        try:
            self.queue.submit(work, await to_thread.run_sync(prepare, limiter=self.preparers))
            if patience != 0 and not await _stays_for(request, work.outcome, patience):
                raise CancelledError("The caller hung up.")
            if patience == 0 or not work.outcome.done():
                job = await to_thread.run_sync(self.jobs.adopt, work)
                place = f"{request.scope.get('root_path', '')}/api/v1/jobs/{job.id}"
                return Response(encoded(job), 202, {"Location": place, "Preference-Applied": "respond-async"}, JSON)
        except BaseException:
            self.queue.cancel(work)
            raise
        outcome = work.outcome.result()
        if isinstance(outcome, BattenError):
            raise outcome
        return Response(outcome, status, media_type=kind)


def _patience(request: Request) -> float | None:
    """The seconds after which the caller would rather have a job (RFC 7240), or None to wait for the answer."""
    preferences = ",".join(request.headers.getlist("prefer")).lower()
    if not re.search(r"(^|,)\s*respond-async\s*($|[,;])", preferences):
        return None
    wait = re.search(r"\bwait\s*=\s*(\d{1,6}(\.\d+)?)", preferences)
    return float(wait[1]) if wait else 0.0


async def _stays_for(request: Request, future: Future[Any], seconds: float | None) -> bool:
    """Waits for the future, or that long. False if the caller left first. The body must have been read."""

    async def leaves() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    leaving = asyncio.ensure_future(leaves())
    try:
        await asyncio.wait([asyncio.wrap_future(future), leaving], timeout=seconds, return_when="FIRST_COMPLETED")
        return not leaving.done()
    finally:
        leaving.cancel()


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _context(request: Request) -> Context:
    return context_of(request)


Shared = Annotated[Context, Depends(_context)]
