"""What a request must pass before it reaches a route: the token, and a limit on its body."""

from urllib.parse import quote, urlencode

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from batten import limits
from batten.errors import BattenError, TokenError
from batten.server.web.access import Access
from batten.server.web.problems import refusal
from batten.settings import Settings

_FORM_BYTES = 16_384


def holds_a_file(scope: Scope, root: str) -> bool:
    """Whether the body goes to disk."""
    path = scope["path"].removeprefix(root)
    if path.endswith("/predict"):
        return "json" not in Headers(scope=scope).get("content-type", "").lower()
    return path.rstrip("/") in ("/api/v1/datasets", "/api/v1/models")


class Guards:
    """Starlette's own body limit answers in plain text, and does not say what the limit is."""

    def __init__(self, app: ASGIApp, access: Access, settings: Settings) -> None:
        self.app, self.access, self.settings = app, access, settings

    def _limit(self, path: str, scope: Scope) -> tuple[int, str]:
        if not path.startswith("/api/"):
            return _FORM_BYTES, ""
        if holds_a_file(scope, self.settings.root_path):
            return self.settings.max_upload_bytes, "Send a smaller file, or raise BATTEN_MAX_UPLOAD_BYTES."
        return limits.JSON_BYTES, "Upload the data as a dataset, and send its id."

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        root, headers, method = self.settings.root_path, Headers(scope=scope), scope["method"]
        path = scope["path"].removeprefix(root)
        try:
            self.access.check_host(headers)
            self.access.check_origin(headers, method, path)
            scope["predict_only"] = self.access.check_token(HTTPConnection(scope), method, path)
        except BattenError as error:
            answer, page = refusal(error), "text/html" in headers.get("accept", "") and not path.startswith("/api/")
            if page and isinstance(error, TokenError):
                wanted = f"{quote(scope['path'])}?{scope['query_string'].decode('latin-1')}".rstrip("?")
                answer = RedirectResponse(f"{root}/sign-in?{urlencode({'next': wanted})}", 303)
            return await answer(scope, receive, send)
        (limit, way_out), declared, received = self._limit(path, scope), int(headers.get("content-length", 0)), 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if declared <= limit:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit:
                    return message
            raise HTTPException(413, f"The request is larger than the limit of {limit:,} bytes. {way_out}".rstrip())

        return await self.app(scope, receive_within_limit, send)
