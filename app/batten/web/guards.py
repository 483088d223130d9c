"""What applies to every request: a limit on its body, and headers that keep pages to their own origin."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from batten import limits

POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; frame-ancestors 'none'"


class Guards:
    """Starlette's own body limit answers in plain text, and does not say what the limit is."""

    def __init__(self, app: ASGIApp, max_upload_bytes: int) -> None:
        self.app, self.max_upload_bytes = app, max_upload_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        limit, way_out = limits.JSON_BYTES, "Upload the data as a dataset, and send its id."
        if scope["path"].rstrip("/").endswith("/datasets"):
            limit, way_out = self.max_upload_bytes, "Send a smaller file, or raise BATTEN_MAX_UPLOAD_BYTES."
        declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if declared <= limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    return message
            raise HTTPException(413, f"The request is larger than the limit of {limit:,} bytes. {way_out}")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = POLICY
                headers["X-Content-Type-Options"] = "nosniff"
                # Without this a browser may keep running an older release's scripts.
                headers["Cache-Control"] = "no-cache"
            await send(message)

        await self.app(scope, receive_within_limit, send_with_headers)
