"""Trading the token for a cookie, so that the dashboard can call the API."""

import re
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from batten.server.store.sessions import SESSION_SECONDS
from batten.server.web.access import COOKIE
from batten.server.web.context import Shared
from batten.server.web.pages import render
from batten.server.web.throttle import GuessingError

router = APIRouter(include_in_schema=False)


def _onward(wanted: str, root: str) -> Response:
    """Only ever to a page of this Batten."""
    inside = re.fullmatch(rf"{re.escape(root)}/(\w[\w/-]*)?(\?[!-~]*)?", wanted)
    return RedirectResponse(wanted if inside else f"{root}/", 303)


@router.get("/sign-in")
async def sign_in_page(request: Request, shared: Shared, wanted: Annotated[str, Query(alias="next")] = "") -> Response:
    # The page tells other tabs that nobody is signed in, so it is shown only then.
    if shared.settings.token is None or shared.access.signed_in(request):
        return _onward(wanted, shared.settings.root_path)
    return render(request, "sign-in.html", next=wanted, error="")


@router.post("/sign-in")
async def sign_in(
    request: Request,
    shared: Shared,
    token: Annotated[str, Form()] = "",
    wanted: Annotated[str, Form(alias="next")] = "",
) -> Response:
    access, root = shared.access, shared.settings.root_path
    try:
        if not access.may_sign_in(request, token):
            return render(request, "sign-in.html", 403, next=wanted, error="That is not the token of this Batten.")
    except GuessingError as error:
        page = render(request, "sign-in.html", error.status, next=wanted, error=error.detail)
        page.headers.update(error.headers)
        return page
    # Once its cookie is replaced, a session could never be signed out of.
    await to_thread.run_sync(access.sessions.end, request.cookies.get(COOKIE, ""))
    session = await to_thread.run_sync(access.sessions.begin)
    reply = _onward(wanted, root)
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    reply.set_cookie(COOKIE, session, SESSION_SECONDS, path=root or "/", secure=secure, httponly=True)
    return reply


@router.post("/sign-out")
async def sign_out(request: Request, shared: Shared) -> Response:
    await to_thread.run_sync(shared.access.sessions.end, request.cookies.get(COOKIE, ""))
    root = shared.settings.root_path
    reply = RedirectResponse(f"{root}/sign-in", 303)
    reply.delete_cookie(COOKIE, path=root or "/", httponly=True)
    return reply
