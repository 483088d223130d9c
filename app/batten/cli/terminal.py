"""What the commands say to the person who runs them. All of it goes to standard error."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import typer
from pydantic import ValidationError

from batten.errors import BattenError, Notice
from batten.progress import in_background

Answer = TypeVar("Answer")


@contextmanager
def failing_clearly() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        place = f"The setting '{fault['loc'][0]}' is wrong: " if fault["loc"] else ""
        typer.echo(f"{place}{fault['msg'].removeprefix('Value error, ').rstrip('.')}.", err=True)
        raise typer.Exit(2) from None
    except BattenError as error:
        typer.echo(error.detail, err=True)
        raise typer.Exit(1) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        typer.echo(f"{error.filename or 'A file'}: {error.strerror or error}.", err=True)
        raise typer.Exit(1) from None


def warn(notices: Iterable[Notice]) -> None:
    for notice in notices:
        typer.echo(f"Warning ({notice.code}): {notice.message}", err=True)


def with_progress(doing: str, work: Callable[[], Answer]) -> Answer:
    """On a terminal, work that takes over a second gets a bar."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = bars.TextColumn(doing), bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeElapsedColumn()
    with in_background(work) as (progress, answer, ended):
        if console.is_terminal and not ended(1):
            with bars.Progress(*columns, console=console, transient=True) as bar:
                task = bar.add_task("", total=1)
                while not ended(0.1):
                    bar.update(task, completed=progress.done)
        return answer.result()
