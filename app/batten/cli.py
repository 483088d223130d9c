"""The `batten` command."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from batten.errors import BattenError
from batten.settings import Settings

main = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"Batten {version('batten')}")
        raise typer.Exit


@main.callback()
def batten(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Splines and regularised regression: a dashboard and a REST API."""


@main.command()
def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(help="0 takes any free port.", show_default="8000")] = None,
    data_dir: Annotated[Path | None, typer.Option(help="Where datasets are kept.", show_default="per user")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open the dashboard.")] = False,
    max_upload_bytes: Annotated[int | None, typer.Option(help="The largest upload.", show_default="1 GB")] = None,
    cache_bytes: Annotated[int | None, typer.Option(help="Memory for recent datasets.", show_default="2 GB")] = None,
) -> None:
    """Run the dashboard and the API. Each option is also a variable, such as BATTEN_DATA_DIR."""
    flags: dict[str, Any] = {
        "host": host,
        "port": port,
        "data_dir": data_dir,
        "no_browser": no_browser or None,
        "max_upload_bytes": max_upload_bytes,
        "cache_bytes": cache_bytes,
    }
    try:
        settings = Settings(**{name: value for name, value in flags.items() if value is not None})
        # The server's imports take a second, which `--help` need not wait for.
        from batten.web.server import run

        run(settings)
    except ValidationError as error:
        fault = error.errors()[0]
        typer.echo(f"The setting '{fault['loc'][0]}' is wrong: {fault['msg']}.", err=True)
        raise typer.Exit(2) from None
    except BattenError as error:
        typer.echo(error.detail, err=True)
        raise typer.Exit(1) from None
