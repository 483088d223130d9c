"""Tables given as JSON columns."""

import re
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from batten import limits
from batten.arrays import Floats
from batten.data.identifiers import TOO_LONG, too_long
from batten.data.table import SECONDS_A_DAY, ColumnType, Labels, Table, assemble, label_of
from batten.errors import BattenError, counted, quoted

ISO = re.compile(r"\d{4}-\d\d-\d\d($|[T ]\d\d)")


def read_inline(columns: Mapping[str, Sequence[object]], field: str, labels: Container[str] = ()) -> Table:
    """`field` is the request field that holds the columns, for messages. Strings in `labels` are never dates."""
    limits.require(len(columns), limits.COLUMNS, "columns", "Send fewer.")
    first = next(iter(columns), None)
    if first is None:
        raise BattenError(f"'{field}' holds no columns. Send them as {{\"name\": [values]}}.")
    rows = len(columns[first])
    for name, values in columns.items():
        if len(values) != rows:
            raise BattenError(
                f"In '{field}', column {quoted(name)} has {counted(len(values), 'value')} and {quoted(first)} has "
                f"{rows:,}. Give every column the same length, with null for a missing value."
            )
    if set(map(type, chain.from_iterable(columns.values()))) <= {int, float}:
        with suppress(OverflowError):
            block = np.array(list(columns.values()), dtype=np.float64)
            if not (np.abs(block) >= TOO_LONG).any():
                return Table(dict.fromkeys(columns, "number"), block, {})
    typed = {
        name: read_column(values, f"In '{field}', column {quoted(name)}", name not in labels)
        for name, values in columns.items()
    }
    long = [name for name, (kind, values) in typed.items() if kind == "number" and are_long(columns[name], values)]
    typed |= {name: ("text", _digits(columns[name])) for name in long}
    return assemble(typed, rows, {name: too_long(name, "Send them as floats to round them.") for name in long})


def are_long(values: Sequence[object], numbers: Floats | Labels) -> bool:
    """Whether they are whole numbers, and some past what a double holds. A float has been rounded already."""
    large = np.flatnonzero(np.abs(np.asarray(numbers)) >= TOO_LONG).tolist()
    return bool(large) and all(type(values[i]) is int for i in large) and not (np.asarray(numbers) % 1 > 0).any()


def _digits(values: Sequence[Any]) -> Labels:
    return Labels.of(pl.Series([None if one in (None, "") or one != one else str(int(one)) for one in values]))


def parse_moment(text: str) -> float:
    """Seconds since 1970 of an ISO 8601 date or datetime; one with no offset is taken as UTC. Raises ValueError."""
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def read_column(values: Sequence[object], place: str, dates: bool = True) -> tuple[ColumnType, Floats | Labels]:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float}:
        return "number", _numbers(values, place)
    # NaN is how data frames mark a missing label.
    words = [None if value != value or value == "" else value for value in values]
    kinds = set(map(type, words)) - {type(None)}
    if kinds <= {int, float}:
        return "number", _numbers(words, place)
    if kinds == {bool}:
        return "category", Labels.of(pl.Series([None if word is None else label_of(bool(word)) for word in words]))
    if kinds != {str}:
        usual = (int, float) if kinds & {int, float} else (str,) if str in kinds else (bool,)
        odd = next(i for i, word in enumerate(words) if word is not None and type(word) not in usual)
        raise BattenError(
            f"{place} holds {quoted(str(words[odd]))} at position {odd}, unlike its other values. "
            "A column holds only numbers, only strings or only booleans, with null for a missing value."
        )
    texts = [word for word in words if isinstance(word, str)]
    if dates and all(map(ISO.match, texts)):
        return _moments(words, all(len(text) == 10 for text in texts), place)
    try:
        labels = Labels.of(pl.Series(words, dtype=pl.String))
    except (UnicodeError, TypeError):
        raise BattenError(f"{place} holds a string that is not valid Unicode.") from None
    return labels.type, labels


def _numbers(values: Sequence[object], place: str) -> Floats:
    try:
        numbers = np.array(values, dtype=np.float64)
    except OverflowError:
        numbers = np.array([np.inf])
    if np.isinf(numbers).any():
        raise BattenError(f"{place} holds an infinite number. Use null for a missing value.")
    return numbers


def _moments(words: Sequence[object], dates: bool, place: str) -> tuple[ColumnType, Floats]:
    seconds = np.full(len(words), np.nan)
    for position, word in enumerate(words):
        if isinstance(word, str):
            try:
                seconds[position] = parse_moment(word)
            except ValueError:
                raise BattenError(f"{place} holds {quoted(word)} at position {position}, which is no date.") from None
    return ("date", seconds / SECONDS_A_DAY) if dates else ("datetime", seconds)
