"""Whether Batten can do work now."""

from importlib.metadata import version
from typing import Literal

from anyio import to_thread
from fastapi import HTTPException, Request
from pydantic import BaseModel

from batten.errors import InterruptError
from batten.server.web.context import Context, context_of

VERSION = version("batten")
COMPILING = "Batten is compiling its kernels. That happens once after installing, and takes a minute or two."


class UnhealthyError(InterruptError):
    code = "unhealthy"


class Health(BaseModel):
    status: Literal["ok"]
    version: str


def _fault(context: Context) -> str | None:
    """Anyone may read this, so it names no path."""
    if any(queue.stopped for queue in context.queues):
        return "Batten is shutting down."
    if context.broken.is_set():
        return "Batten's kernels failed to start. The log says why."
    if any(queue.stuck for queue in context.queues):
        return "Work that was cancelled will not stop, and keeps other work out. Restart Batten."
    if not context.reader.healthy:
        return "The process that reads files cannot start."
    if not context.database.readable():
        return "The data directory cannot be read."
    return None


async def health(request: Request) -> Health:
    """200 while Batten can work. 503, with the cause, while it compiles its kernels or shuts down, and when its queue
    is stuck, no file can be read, or the data directory is gone. A full queue is no fault. It needs no token."""
    if not (context := context_of(request)).ready.is_set():
        raise HTTPException(503, COMPILING, {"Retry-After": "1"})
    if fault := await to_thread.run_sync(_fault, context):
        raise UnhealthyError(fault)
    return Health(status="ok", version=VERSION)
