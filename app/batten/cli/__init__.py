"""The `batten` command. Each subcommand imports its heavy parts late, so that `--help` need not wait for them."""

from importlib.metadata import version
from typing import Annotated

import typer

from batten.cli.files import fit, predict
from batten.cli.importing import import_table
from batten.cli.serve import serve
from batten.cli.terminal import failing_clearly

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


for _command in serve, fit, predict:
    main.command()(failing_clearly()(_command))
main.command("import")(failing_clearly()(import_table))
