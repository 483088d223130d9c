"""What routes share, and how they leave the event loop."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request, Response
from pydantic import BaseModel

from batten.service.catalogue import Catalogue
from batten.threads import CORES


@dataclass(frozen=True)
class Context:
    catalogue: Catalogue
    ready: Event = field(default_factory=Event)
    # Heavy work has its own queue, so that pages and small requests never wait behind it for a thread.
    workers: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(2 * CORES))

    async def answer(self, work: Callable[[], BaseModel], status: int = 200) -> Response:
        """Runs `work` on a thread, where its result is also turned into JSON."""
        body = await to_thread.run_sync(lambda: work().model_dump_json(), limiter=self.workers)
        return Response(body, status, media_type="application/json")


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Shared = Annotated[Context, Depends(_context)]
