"""What surrounds every request: its prefix, its id, the reply's headers, a line in the log and its count."""

import asyncio
import logging
import re
import secrets
from time import perf_counter

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from batten.errors import InterruptError
from batten.logs import REQUEST_ID, log
from batten.server.service.queue import STOPPING, as_refusal
from batten.server.web.metrics import Metrics
from batten.server.web.problems import refusal

POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; frame-ancestors 'none'"
_HEADERS = [(b"content-security-policy", POLICY.encode()), (b"x-content-type-options", b"nosniff")]
_ASSETS = "/static/", "/vendor/"
STAMPED = "/static/stamped/"
_METHODS = "GET", "HEAD", "POST", "PATCH", "DELETE", "OPTIONS"


def _keeping(path: str, status: int) -> bytes:
    """A browser may keep no data. It must ask before it uses an asset again, unless its address is stamped."""
    if path.startswith(STAMPED) and status < 400:
        return b"max-age=31536000, immutable"
    return b"no-cache" if path.startswith(_ASSETS) else b"no-store"


class Envelope:
    def __init__(self, app: ASGIApp, root: str, metrics: Metrics) -> None:
        self.app, self.root, self.metrics = app, root, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        began, status, given = perf_counter(), 0, Headers(scope=scope).get("x-request-id", "")
        request_id = given if re.fullmatch(r"[A-Za-z0-9._-]{1,64}", given) else secrets.token_hex(8)
        REQUEST_ID.set(request_id)
        # A proxy may pass the prefix on, or strip it.
        prefixed = f"{scope['path']}/".startswith(f"{self.root}/")
        path = scope["path"].removeprefix(self.root) if prefixed else scope["path"]
        scope.update(root_path=self.root, path=self.root + (path or "/"))
        method, asset = scope["method"] if scope["method"] in _METHODS else "OTHER", path.startswith(_ASSETS)
        if method == "HEAD" and not asset:
            # The server leaves out the body, since its own scope still says HEAD.
            scope = {**scope, "method": "GET"}

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                own = [(b"cache-control", _keeping(path, status)), (b"x-request-id", request_id.encode())]
                message["headers"] = [*message["headers"], *_HEADERS, *own]
            await send(message)

        try:
            await self.app(scope, receive, send_with_headers)
        except (Exception, asyncio.CancelledError) as error:
            # Only a shutdown cancels a request, and uvicorn would answer that with 500.
            answer = refusal(as_refusal(error) if isinstance(error, Exception) else InterruptError(STOPPING))
            if not status:
                await answer(scope, receive, send_with_headers)
        # The route's pattern, since an address may hold a model's name.
        pattern = getattr(scope.get("route"), "path_format", None)
        route = "other" if pattern is None else "/api/v1" * path.startswith("/api/v1/") + pattern
        seconds = perf_counter() - began
        self.metrics.count(method, route, status, seconds)
        quiet = not path.startswith("/api/") and (status < 400 or path == "/healthz")
        fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        log.log(logging.DEBUG if quiet else logging.INFO, "request", extra={"fields": fields})
        return None
