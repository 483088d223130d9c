"""A model's link on new rows. Where the library answers null, a score would be lost, so each row gets a value."""

from dataclasses import replace

import numpy as np
import polars as pl

from batten import limits
from batten.arrays import Flags, Floats
from batten.data.table import Labels, Table, label_of
from batten.design.frame.new_rows import GivenRows, match_columns
from batten.design.terms.expression import key_of
from batten.errors import DataError, Notice, counted, listed, quoted
from batten.estimators.model import Model
from batten.estimators.waiting import warn_of
from batten.models.stored.document import Document, Input


@np.errstate(all="ignore")
def link_at(model: Model, table: Table) -> Floats:
    """It has a row for each linear predictor, if there are several."""
    if table.rows > limits.NEW_ROWS:
        halves = np.array_split(np.arange(table.rows), 2)
        return np.concatenate([link_at(model, table.take(rows)) for rows in halves], axis=-1)
    saved, notices = model._saved, list[Notice]()
    predictor = saved.equations[0].predictor
    table = _completed(model, match_columns(table, saved.types, "X", predictor.optional, saved.times), notices)
    link = predictor.link(table)
    if (open_rows := _undefined(link)).any() and predictor.collinear:
        link = _determined(model._document).restore().equations[0].predictor.link(table)
        message = (
            f"The fitted rows do not determine {counted(int(open_rows.sum()), 'prediction')}, since columns were "
            "constant or collinear there. One of the equally good fits was used."
        )
        notices.append(Notice(code="collinear", message=message))
    new = GivenRows(table, [], saved.offset, None, saved.log_offset).complete()
    link = link if saved.offset is None else link + np.array(new.fill(new.offset))
    if len(lost := np.flatnonzero(_undefined(link))):
        raise DataError(
            f"The model is undefined on {counted(len(lost), 'row')} of X, first at position {lost[0]}: a value lies "
            "outside the domain of its term, as 0 does for log, or is missing where nothing can fill it."
        )
    warn_of(notices)
    return link


def _undefined(link: Floats) -> Flags:
    return np.asarray(~np.isfinite(np.atleast_2d(link)).all(axis=0))


def _determined(document: Document) -> Document:
    equation = document.equations[0]
    predictor = equation.predictor.model_copy(update={"undetermined": []})
    return document.model_copy(update={"equations": [equation.model_copy(update={"predictor": predictor})]})


def _completed(model: Model, table: Table, notices: list[Notice]) -> Table:
    equation = model._saved.equations[0]
    if holes := equation.filling.holes(table):
        message = f"Filled {counted(sum(holes.values()), 'missing value')} of {listed(list(holes))} as in the fit."
        notices.append(Notice(code="values-filled", message=message))
    table = equation.filling.filled(table)
    for category in equation.predictor.categories:
        if category.column not in equation.predictor.optional and (unseen := category.codes(table) < 0).any():
            column = next(one for one in model._document.inputs if one.name == category.column)
            notices.append(_unseen(table, column, unseen))
            table = _with_commonest(table, column, unseen)
    return table


def _unseen(table: Table, column: Input, rows: Flags) -> Notice:
    cells = table.take(np.flatnonzero(rows), [column.name]).cells(column.name)
    labels = ["(missing)" if cell is None else label_of(cell) for cell in dict.fromkeys(cells)]
    message = (
        f"The fit saw no {listed(labels)} in {quoted(column.name)}, so its commonest level, "
        f"{quoted(label_of(column.typical))}, stands in for {counted(len(cells), 'row')}."
    )
    return Notice(code="unseen-level", message=message)


def _with_commonest(table: Table, column: Input, rows: Flags) -> Table:
    name, level = column.name, label_of(column.typical)
    if name in table.labels:
        words = pl.select(pl.when(pl.Series(rows)).then(pl.lit(level)).otherwise(table.labels[name].words()))
        return replace(table, labels={**table.labels, name: Labels.of(words.to_series())})
    block = table.block.copy()
    block[table.slots[name], rows] = key_of(level, column.type)
    return replace(table, block=block)
