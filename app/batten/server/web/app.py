"""Puts the application together."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

from anyio import to_thread
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import PlainTextResponse
from threadpoolctl import threadpool_limits

from batten.logs import log
from batten.server.service.preparing import prepare_kernels
from batten.server.web import (
    capabilities,
    datasets,
    fits,
    formulas,
    jobs,
    models,
    pages,
    predictions,
    problems,
    sign_in,
)
from batten.server.web.bodies import BodyBudget
from batten.server.web.context import Context
from batten.server.web.envelope import Envelope
from batten.server.web.guards import Guards
from batten.server.web.health import COMPILING, VERSION, health
from batten.server.web.metrics import Metrics
from batten.settings import Settings

_DESCRIPTION = """Splines and regularised regression. Upload a table, then send its id as `data` to a fit.

An error is RFC 9457 problem JSON with a stable `code`. A result that needs caution carries `warnings`.
A number that is undefined is `null`. Unknown fields are refused."""


def _collect_garbage() -> None:
    """What starting up has made lives for ever, so later collections need not look at it."""
    if not gc.isenabled():
        gc.freeze()
        gc.enable()


def _prepare(context: Context) -> None:
    def compiling() -> None:
        _collect_garbage()
        log.warning(COMPILING)

    try:
        prepare_kernels(compiling)
    except Exception:
        log.exception("a kernel failed to start, and the fits that need it will fail")
        context.broken.set()
    _collect_garbage()
    context.ready.set()


def _declare_token(app: FastAPI) -> None:
    """So that /docs offers to send it. `Guards` does the checking."""
    plain = app.openapi

    def with_token() -> dict[str, object]:
        document = plain()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return document | {"security": [{"token": []}, {}]}

    app.openapi = with_token  # type: ignore[method-assign]


def create_app(settings: Settings) -> FastAPI:
    context = Context.open(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with threadpool_limits(1, "blas"):
            Thread(target=_prepare, args=[context], daemon=True).start()
            yield
            await to_thread.run_sync(context.close)

    app = FastAPI(
        title="Batten",
        version=VERSION,
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        responses=problems.documented(401, 403),
    )
    app.state.context, metrics = context, Metrics(*context.queues)
    app.add_middleware(BodyBudget, root=settings.root_path, memory=settings.memory_bytes)
    app.add_middleware(Guards, access=context.access, settings=settings)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "HEAD", "POST", "PATCH", "DELETE"],
            allow_headers=["Authorization", "Prefer", "X-Request-ID"],
            expose_headers=["Content-Disposition", "Location", "Retry-After", "X-Request-ID"],
        )
    app.add_middleware(Envelope, root=settings.root_path, metrics=metrics)
    problems.install(app, pages.missing)
    # Routes are tried in order, so those that must be quickest come first.
    app.get("/healthz", tags=["Service"], summary="Check readiness", responses=problems.documented(503))(health)
    for routes in predictions, datasets, fits, formulas, models, jobs, capabilities:
        app.include_router(routes.router, prefix="/api/v1")
    app.get("/metrics", tags=["Service"], summary="Read metrics", response_class=PlainTextResponse)(
        metrics.read_metrics
    )
    app.include_router(sign_in.router)
    pages.install(app)
    _declare_token(app)
    return app
