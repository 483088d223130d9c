"""`batten import`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from batten.cli.files import ReadFlags, fields_of
from batten.cli.terminal import warn, with_progress
from batten.settings import Place


def import_table(
    path: Annotated[Path, Argument(exists=True, help="A Parquet or CSV file, or a folder of them.")],
    name: Annotated[str | None, Option(help="The dataset's name.", show_default="the path's")] = None,
    data_dir: Annotated[Path | None, Option(help="The server's.", show_default="per user")] = None,
    read: ReadFlags = None,
    types: Annotated[list[str] | None, Option("--type", metavar="COLUMN=TYPE", help="Such as zip=category.")] = None,
) -> None:
    """Copy a table of any size into the data directory, and print its id. A server may be running."""
    from batten.server.service.commands import import_files

    place, title = data_dir or Place().data_dir, (name or path.resolve().name)[:255]
    dataset = with_progress("Importing", lambda: import_files(place, path, title, fields_of(read), fields_of(types)))
    warn(dataset.warnings)
    typer.echo(f"Imported {dataset.rows:,} rows of {dataset.column_count:,} columns into {place}.", err=True)
    typer.echo(dataset.id)
