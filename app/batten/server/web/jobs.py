"""Routes for jobs."""

import asyncio
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Path, Query, Response
from pydantic import Field

from batten.results.jobs import Job
from batten.server.web.context import JSON, Shared, encoded
from batten.server.web.problems import documented
from batten.spec import Spec

router = APIRouter(tags=["Jobs"], responses=documented(404, 422, 507))

JobId = Annotated[str, Path(alias="id")]


class WaitQuery(Spec):
    wait: float = Field(0, ge=0, le=60, description="Seconds to wait for the job to end before answering.")


@router.get("/jobs/{id}", summary="Ask after a job", response_model=Job)
async def get_job(job_id: JobId, query: Annotated[WaitQuery, Query()], shared: Shared) -> Response:
    """Its progress, and once it has ended its `result` or `error`."""
    if query.wait and (live := shared.jobs.live.get(job_id)):
        await asyncio.wait([asyncio.wrap_future(live.ended)], timeout=query.wait)
    job, result = await to_thread.run_sync(shared.jobs.read, job_id)
    # The result is JSON already, and may be large.
    body = encoded(job) if result is None else b'%s,"result":%s}' % (encoded(job)[:-1], result)
    return Response(body, media_type=JSON)


@router.delete("/jobs/{id}", summary="Cancel or forget a job")
async def delete_job(job_id: JobId, shared: Shared) -> Job:
    """Cancels a job that has not ended, and forgets one that has. The reply leaves out the `result`."""
    if live := shared.jobs.live.get(job_id):
        await to_thread.run_sync(shared.queue.cancel, live.work)
        await asyncio.wait([asyncio.wrap_future(live.ended)], timeout=2)
        return (await to_thread.run_sync(shared.jobs.read, job_id))[0]
    job, _ = await to_thread.run_sync(shared.jobs.read, job_id)
    await to_thread.run_sync(shared.jobs.store.forget, job_id)
    return job
