"""Puts the application together."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from threading import Thread, Timer
from typing import Literal

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from batten.service.catalogue import Catalogue
from batten.service.warm_up import warm_up
from batten.settings import Settings
from batten.store.database import Database
from batten.store.datasets import DatasetStore
from batten.web import datasets, fits, pages, problems
from batten.web.context import Context, Shared
from batten.web.guards import Guards

_COMPILING = "Batten is compiling its kernels. That happens once after installing, and takes under a minute."
_DESCRIPTION = """Splines and regularised regression. Upload a table, then send its id as `data` to a fit.

An error is RFC 9457 problem JSON with a stable `code`. A result that needs caution carries `warnings`.
A number that is undefined is `null`. Unknown fields are refused."""


class Health(BaseModel):
    status: Literal["ok"]
    version: str


async def health(shared: Shared) -> Health:
    """200 once the kernels are compiled and a fit would be quick; 503 before."""
    if not shared.ready.is_set():
        raise HTTPException(503, _COMPILING, {"Retry-After": "1"})
    return Health(status="ok", version=version("batten"))


def _prepare(context: Context) -> None:
    slow = Timer(2, logging.getLogger("uvicorn.error").warning, [_COMPILING])
    slow.start()
    try:
        warm_up()
    finally:
        slow.cancel()
    context.ready.set()


def create_app(settings: Settings) -> FastAPI:
    context = Context(
        Catalogue(DatasetStore(Database(settings.data_dir), settings.cache_bytes, settings.max_upload_bytes))
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with threadpool_limits(1, "blas"):
            Thread(target=_prepare, args=[context], daemon=True).start()
            yield

    app = FastAPI(
        title="Batten",
        version=version("batten"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    app.add_middleware(Guards, max_upload_bytes=settings.max_upload_bytes)
    problems.install(app)
    app.include_router(datasets.router, prefix="/api/v1")
    app.include_router(fits.router, prefix="/api/v1")
    app.get("/healthz", tags=["Service"], summary="Check readiness", responses=problems.documented(503))(health)
    pages.install(app)
    return app
