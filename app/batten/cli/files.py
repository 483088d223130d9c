"""`batten fit` and `batten predict`"""

import json
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer
from typer import Argument, Option

from batten.cli.terminal import warn, with_progress
from batten.drafts import written_whole
from batten.errors import BattenError, quoted

_Table = Annotated[Path, Argument(exists=True, dir_okay=False, help="A table, of any kind that an upload takes.")]
ReadFlags = Annotated[list[str] | None, Option("--read", metavar="OPTION=VALUE", help="Such as date_order=dmy.")]


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        if text.lstrip().startswith("{"):
            raise BattenError(f"{quoted(text)} is not valid JSON: {error}.") from None
        return text


def fields_of(pairs: list[str] | None) -> dict[str, Any]:
    """A value is JSON, or else text."""
    for pair in pairs or []:
        if "=" not in pair:
            raise BattenError(f"{quoted(pair)} has no value. Write it as NAME=VALUE.")
    return {name: _value(value) for name, value in (pair.split("=", 1) for pair in pairs or [])}


def _writing(path: Path | None) -> AbstractContextManager[TextIO]:
    return nullcontext(sys.stdout) if path is None else written_whole(path)


def _require_room(sources: list[Path], *targets: Path | None) -> None:
    """Before the work, and not after it."""
    taken = [source.resolve() for source in sources]
    for target in filter(None, targets):
        if target.resolve() in taken:
            raise BattenError(f"{target} is given twice, and would be overwritten. Choose another name.")
        if not target.parent.is_dir():
            raise BattenError(f"There is no folder {target.parent} to write {target.name} in.")
        taken.append(target.resolve())


def fit(
    method: Annotated[str, Argument(help="Such as smoothing-spline, additive or path.")],
    table: _Table,
    formula: Annotated[str | None, Option(help="Such as 'y ~ s(x) + group'. In place of --y and --x.")] = None,
    y: Annotated[str | None, Option("--y", help="The response column.")] = None,
    x: Annotated[list[str] | None, Option("--x", help="A column, or a term as JSON. May be repeated.")] = None,
    family: Annotated[str | None, Option(help="Such as binomial. Default: gaussian.")] = None,
    by: Annotated[str | None, Option(help="Fits each level of this column on its own.")] = None,
    more: Annotated[
        list[str] | None, Option("--set", metavar="FIELD=VALUE", help="Any other field, such as df=5.")
    ] = None,
    read: ReadFlags = None,
    save: Annotated[Path | None, Option(dir_okay=False, help="Writes the model here, as JSON.")] = None,
    output: Annotated[
        Path | None, Option(dir_okay=False, help="Writes the result here, and not to the screen.")
    ] = None,
) -> None:
    """Fit a file, with no server. The result is the API's JSON; with --save alone it is not printed."""
    from batten.server.service.commands import fit_file

    _require_room([table], save, output)
    terms = [_value(term) if term.startswith('{"') else term for term in x] if x else None
    named = {
        "formula": formula,
        "x": terms,
        "y": y,
        "family": family,
        "by": by,
        "save_as": save and (save.stem.strip() or "model"),
    }
    fields = {name: value for name, value in named.items() if value is not None} | fields_of(more)
    if save is None and "save_as" in fields:
        raise BattenError("'save_as' only names the model. Say where to write it, with --save.")
    result, document, warnings, failures = with_progress(
        "Fitting", lambda: fit_file(method, table, fields, fields_of(read))
    )
    warn(warnings)
    for failure in failures:
        typer.echo(failure, err=True)
    if document is not None:
        with _writing(save) as file:
            file.write(document.model_dump_json())
        typer.echo(f"Saved the model of {document.rows.used:,} rows as {save}. {document.holds}", err=True)
    if output is not None or save is None:
        with _writing(output) as file:
            file.write(f"{result.decode()}\n")


def predict(
    model: Annotated[Path, Argument(exists=True, dir_okay=False, help="A model's JSON, saved or exported.")],
    table: _Table,
    more: Annotated[
        list[str] | None, Option("--set", metavar="FIELD=VALUE", help="coverage, intervals, centiles or horizons.")
    ] = None,
    read: ReadFlags = None,
    output: Annotated[Path | None, Option(dir_okay=False, help="Writes the CSV here, and not to the screen.")] = None,
) -> None:
    """Predict for a file's rows, with no server. Gives them back as CSV, with the predictions added."""
    from batten.server.service.commands import predict_file, write_csv

    _require_room([model, table], output)
    columns, warnings = with_progress(
        "Predicting", lambda: predict_file(model, table, fields_of(more), fields_of(read))
    )
    warn(warnings)
    with _writing(output) as file:
        write_csv(columns, file)
