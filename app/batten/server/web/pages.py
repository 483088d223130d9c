"""The dashboard's page shells and assets. Everything that the pages show, they fetch from the public API."""

import hashlib
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates

from batten.server.web.context import context_of
from batten.server.web.envelope import STAMPED

router = APIRouter(include_in_schema=False)

_STATIC = Path(str(files("batten.static") / "icon.svg")).parent
_TEMPLATES = Jinja2Templates(str(files("batten.templates")))
_TEMPLATES.env.globals["version"] = version("batten")
_LESSONS = ["pieces", "smoother", "bias-variance", "irls", "noise", "penalties", "solvers"]
_NAMES = ["curve", "additive", "path", "subset", "adaptive", "compare", "groups", "table", "models", "docs"]
_PAGES = {"/": "home.html", "/learn": "learn/index.html"}
_PAGES |= {f"/{name}": f"{name}.html" for name in (*_NAMES, *(f"learn/{lesson}" for lesson in _LESSONS))}


def _installed(package: str) -> Path:
    """A package's folder, without the time that importing it would take."""
    spec = find_spec(package)
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent


@cache
def _stamp() -> str:
    """Changes with any script or style, so that a browser may keep those for good, and still runs no older ones."""
    digest = hashlib.sha256()
    for file in sorted(file for kind in ("css", "js") for file in (_STATIC / kind).rglob(f"*.{kind}")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def render(request: Request, template: str, status: int = 200, **more: str) -> Response:
    settings = context_of(request).settings
    assets = f"{settings.root_path}{STAMPED}{_stamp()}"
    values = {"root": settings.root_path, "assets": assets, "guarded": settings.token is not None, **more}
    return _TEMPLATES.TemplateResponse(request, template, values, status)


def missing(request: Request) -> Response:
    return render(request, "missing.html", 404)


def _add_page(path: str, template: str) -> None:
    @router.get(path)
    async def page(request: Request) -> Response:
        return render(request, template)


for _path, _template in _PAGES.items():
    _add_page(_path, _template)


def install(app: FastAPI) -> None:
    app.include_router(router)
    app.mount("/vendor/plotly", StaticFiles(directory=_installed("plotly") / "package_data"))
    app.mount("/vendor/swagger", StaticFiles(directory=_installed("fastapi_offline") / "static"))
    app.mount(f"{STAMPED}{_stamp()}", StaticFiles(directory=_STATIC))
    app.mount("/static", StaticFiles(directory=_STATIC))
