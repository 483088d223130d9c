"""`batten serve`"""

import gc
import os
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from batten.settings import Settings


def _option(meaning: str, default: str) -> Any:
    return Option(help=meaning, show_default=default)


def serve(
    context: Context,
    host: Annotated[str | None, _option("The address to listen on.", "127.0.0.1")] = None,
    port: Annotated[int | None, _option("0 takes any free port.", "8000")] = None,
    data_dir: Annotated[Path | None, _option("Where datasets and models are kept.", "per user")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open the dashboard.")] = False,
    max_upload_bytes: Annotated[int | None, _option("The largest upload.", "1 GB")] = None,
    cache_bytes: Annotated[int | None, _option("Memory for recent datasets.", "2 GB")] = None,
    memory_bytes: Annotated[int | None, _option("Memory for the fits under way.", "70% of all")] = None,
    max_data_bytes: Annotated[int | None, _option("The most that the data directory may hold.", "100 GB")] = None,
    read_seconds: Annotated[float | None, _option("The longest that reading a file may take.", "600")] = None,
    fit_seconds: Annotated[float | None, _option("The longest that a fit or a prediction may take.", "3600")] = None,
    workers: Annotated[int | None, _option("Fits and uploads at once.", "twice the cores")] = None,
    queue_length: Annotated[int | None, _option("How many more may wait.", "32")] = None,
    allow_no_token: Annotated[bool, Option("--allow-no-token", help="Listen beyond loopback without a token.")] = False,
    allowed_hosts: Annotated[str | None, _option("Further names that it answers to, with commas.", "none")] = None,
    cors_origins: Annotated[str | None, _option("Sites whose pages may call it, with commas.", "none")] = None,
    root_path: Annotated[str | None, _option("Its path prefix behind a proxy.", "none")] = None,
    cluster: Annotated[str | None, _option("A Dask scheduler, as tcp://HOST:PORT.", "none")] = None,
    log_level: Annotated[str | None, _option("debug, info, warning or error.", "info")] = None,
    shutdown_seconds: Annotated[float | None, _option("How long work may go on after a signal.", "8")] = None,
) -> None:
    """Run the dashboard and the API. Each option is also a variable, such as BATTEN_DATA_DIR.

    BATTEN_TOKEN guards both, and BATTEN_PREDICT_TOKEN may only predict.
    """
    given = {name: value for name, value in context.params.items() if value is not None and value is not False}
    settings = Settings(**given)
    # Importing makes a million objects and no garbage. The server turns this on again.
    gc.disable()
    # The server holds BLAS to one thread, and the others would spin while it starts.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from batten.server.web.server import run

    run(settings)
