"""A request that waits for its work."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import Request

from batten.errors import BattenError, CancelledError
from batten.server.service.queue import Queue, Task, Work


@asynccontextmanager
async def queued(queue: Queue, prepare: Callable[[], Task], threads: CapacityLimiter) -> AsyncIterator[Work]:
    """Any failure in the block cancels the work."""
    work = queue.join()
    try:
        queue.submit(work, await to_thread.run_sync(prepare, limiter=threads))
        yield work
    except BaseException:
        queue.cancel(work)
        raise


def body_of(work: Work) -> bytes:
    if isinstance(outcome := work.outcome.result(), BattenError):
        raise outcome
    return outcome


def patience_of(request: Request) -> float | None:
    """The seconds after which the caller would rather have a job (RFC 7240), or None to wait for the answer."""
    preferences = ",".join(request.headers.getlist("prefer")).lower()
    if not re.search(r"(^|,)\s*respond-async\s*($|[,;])", preferences):
        return None
    wait = re.search(r"\bwait\s*=\s*(\d{1,6}(\.\d+)?)", preferences)
    return float(wait[1]) if wait else 0.0


async def wait_for(future: Future[Any], request: Request, seconds: float | None = None) -> None:
    """Raises if the caller leaves first. A body must have been read."""

    async def leaves() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    leaving = asyncio.ensure_future(leaves())
    try:
        await asyncio.wait([asyncio.wrap_future(future), leaving], timeout=seconds, return_when="FIRST_COMPLETED")
        if leaving.done():
            raise CancelledError("The caller hung up.")
    finally:
        leaving.cancel()
