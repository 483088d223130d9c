"""Trading the token for a cookie, so that the dashboard can call the API."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from batten.server.web.access import COOKIE, SESSION_SECONDS, Access
from batten.server.web.context import Shared
from batten.server.web.pages import render

router = APIRouter(include_in_schema=False)


def _onward(wanted: str, root: str) -> Response:
    """Only ever to a page of this Batten."""
    inside = re.fullmatch(rf"{re.escape(root)}/(\w[\w/-]*)?(\?[!-~]*)?", wanted)
    return RedirectResponse(wanted if inside else f"{root}/", 303)


@router.get("/sign-in")
async def sign_in_page(request: Request, shared: Shared, wanted: Annotated[str, Query(alias="next")] = "") -> Response:
    if shared.settings.token is None:
        return _onward(wanted, shared.settings.root_path)
    return render(request, "sign-in.html", next=wanted, error="")


@router.post("/sign-in")
async def sign_in(
    request: Request,
    shared: Shared,
    token: Annotated[str, Form()] = "",
    wanted: Annotated[str, Form(alias="next")] = "",
) -> Response:
    session, root = Access(shared.settings).sign_in(token), shared.settings.root_path
    if session is None:
        return render(request, "sign-in.html", 403, next=wanted, error="That is not the token of this Batten.")
    reply = _onward(wanted, root)
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    reply.set_cookie(COOKIE, session, SESSION_SECONDS, path=root or "/", secure=secure, httponly=True)
    return reply


@router.post("/sign-out")
async def sign_out(shared: Shared) -> Response:
    root = shared.settings.root_path
    reply = RedirectResponse(f"{root}/sign-in", 303)
    reply.delete_cookie(COOKIE, path=root or "/", httponly=True)
    return reply
