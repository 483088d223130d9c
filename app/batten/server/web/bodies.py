"""JSON bodies are parsed before any queue has them, so their memory is counted here."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from batten.server.service.memory import for_json
from batten.server.web.guards import holds_a_file

# The queues' lengths bound what bodies this small can take together.
_SMALL_BYTES = 2**16


class BodyBudget:
    """One body may take all of `memory`, but several only half of it."""

    def __init__(self, app: ASGIApp, root: str, memory: int) -> None:
        self.app, self._root, self._memory, self._taken = app, root, memory, 0

    def _admit(self, needed: int, beside: int) -> None:
        if needed > self._memory:
            raise HTTPException(
                413,
                f"This JSON would need about {needed / 1e6:,.0f} MB of memory, and the limit is "
                f"{self._memory / 1e6:,.0f} MB. Send the rows as a file, or raise BATTEN_MEMORY_BYTES.",
            )
        if beside and beside + needed > self._memory // 2:
            raise HTTPException(
                429, "Batten is busy with other large requests. Try again in 2 s.", {"Retry-After": "2"}
            )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] not in ("POST", "PATCH") or holds_a_file(scope, self._root):
            return await self.app(scope, receive, send)
        received = parsed = held = 0

        async def receive_counted() -> Message:
            nonlocal received, parsed, held
            message = await receive()
            if message["type"] == "http.request":
                received, parsed = received + len(body := message.get("body", b"")), parsed + for_json(body)
                if received > _SMALL_BYTES:
                    # A slow sender holds only what it has sent.
                    needed, beside = received if message.get("more_body") else parsed, self._taken - held
                    self._admit(needed, beside)
                    held, self._taken = needed, beside + needed
            return message

        try:
            return await self.app(scope, receive_counted, send)
        finally:
            self._taken -= held
