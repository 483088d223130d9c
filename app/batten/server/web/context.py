"""What routes share, and how their work leaves the event loop."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from threading import Event
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request, Response
from pydantic import BaseModel

from batten.data.files.reader import FileReader
from batten.errors import BattenError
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
from batten.server.web.waiting import body_of, patience_of, queued, wait_for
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
    serving: Queue
    executor: Executor
    reader: FileReader
    access: Access
    ready: Event = field(default_factory=Event)
    broken: Event = field(default_factory=Event)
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
        queue = Queue(settings, settings.queue_length, 1, executor)
        serving = Queue(settings, 4 * settings.queue_length, 0.5, THREADS)
        catalogue = Catalogue(datasets, settings.memory_bytes)
        return cls(
            settings, database, catalogue, models, Jobs(jobs), queue, serving, executor, reader, Access(settings)
        )

    @property
    def queues(self) -> tuple[Queue, Queue]:
        return self.queue, self.serving

    def close(self) -> None:
        for queue in self.queues:
            queue.close()
        self.executor.close()
        self.reader.close()
        self.database.release()

    async def answer(
        self, request: Request, prepare: Callable[[], Task], status: int = 200, kind: str = JSON
    ) -> Response:
        """Queues the task. A caller who prefers that gets a job; one who hangs up cancels the work."""
        patience = patience_of(request) if (status, kind) == (200, JSON) else None
        async with queued(self.queue, prepare, self.preparers) as work:
            if patience != 0:
                await wait_for(work.outcome, request, patience)
            if patience == 0 or not work.outcome.done():
                job = await to_thread.run_sync(self.jobs.adopt, work)
                place = f"{request.scope.get('root_path', '')}/api/v1/jobs/{job.id}"
                return Response(encoded(job), 202, {"Location": place, "Preference-Applied": "respond-async"}, JSON)
        return Response(body_of(work), status, media_type=kind)

    async def serve(self, request: Request, prepare: Callable[[], Task]) -> bytes:
        """The same for work on a saved model, which is never a job and never waits behind a fit."""
        async with queued(self.serving, prepare, self.predictors) as work:
            await wait_for(work.outcome, request)
        return body_of(work)


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _context(request: Request) -> Context:
    return context_of(request)


Shared = Annotated[Context, Depends(_context)]
