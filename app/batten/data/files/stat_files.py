"""The data files of Stata, SPSS and SAS."""

import io
import re
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from batten import limits
from batten.data.files.encoding import detect_encoding, encoding_choices
from batten.data.files.interpret import Reading
from batten.data.files.options import ColumnOptions, Format, ReadOptions
from batten.data.files.stat_dates import Package, as_moments, unit_of
from batten.data.files.typed import Variable, read_variables
from batten.data.files.value_labels import with_labels
from batten.errors import BattenError, FileError

_NAMES = {"stata": "Stata", "spss": "SPSS", "sas": "SAS"}
# Python's names that iconv does not know.
_ICONV = {"mac-roman": "macintosh", "utf-8-sig": "utf-8", "euc_jp": "euc-jp", "euc_kr": "euc-kr"}
# It gives every byte a character, so the text's own bytes can be had back.
_BYTES = "iso8859-1"
_XPORT_LINE, _XPORT_MEMBER = 80, re.compile(rb"HEADER RECORD\*{7}MEMB(?:ER|V8)  HEADER RECORD")


@dataclass(frozen=True)
class StatKind:
    """`reader` is pyreadstat's function. Some kinds have no record of their encoding."""

    start: bytes
    package: Package
    reader: str
    tells_encoding: bool = True

    @property
    def name(self) -> str:
        return _NAMES[self.package]


_KINDS = [
    StatKind(rb"<stata_dta><header><release>117", "stata", "read_dta", tells_encoding=False),
    StatKind(rb"<stata_dta>", "stata", "read_dta"),
    StatKind(rb"[\x68-\x73][\x01\x02]\x01", "stata", "read_dta", tells_encoding=False),
    StatKind(rb"\$FL[23]", "spss", "read_sav"),
    StatKind(rb"(?s:.{456,468})SPSSPORT", "spss", "read_por"),
    StatKind(rb"\0{12}\xc2\xea\x81\x60", "sas", "read_sas7bdat"),
    StatKind(rb"HEADER RECORD\*{7}LIB", "sas", "read_xport", tells_encoding=False),
]


def stat_kind(start: bytes) -> StatKind | None:
    """By a file's first 512 bytes."""
    return next((kind for kind in _KINDS if re.match(kind.start, start)), None)


def _damaged(kind: StatKind) -> FileError:
    return FileError(f"The {kind.name} file is damaged or cut off, and cannot be read. Save it again.")


def _parse(raw: bytes, kind: StatKind, encoding: str | None, **asked: Any) -> tuple[dict[str, list[Any]], Any]:
    """The values that the file declares missing come as None."""
    # It takes a moment to import, and few files need it.
    import pyreadstat

    asked |= {"encoding": _ICONV.get(encoding, encoding)} if encoding else {}
    try:
        read = getattr(pyreadstat, kind.reader)
        columns, about = read(io.BytesIO(raw), output_format="dict", disable_datetime_conversion=True, **asked)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
            raise FileError(
                f"The words in the {kind.name} file are not valid {encoding or 'in its own encoding'}. "
                "Set 'encoding' to the one that it was saved in."
            ) from None
        raise _damaged(kind) from None
    return columns, about


def _require_one_whole_table(raw: bytes, kind: StatKind) -> None:
    """A transport file does not count its rows, so the reader takes whatever follows the names for rows."""
    if len(raw) % _XPORT_LINE:
        raise _damaged(kind)
    if (count := len(_XPORT_MEMBER.findall(raw))) > 1:
        raise FileError(f"The SAS transport file holds {count:,} tables. Save each in a file of its own.")


def _words(columns: dict[str, list[Any]], about: Any) -> bytes:
    """All the text of a file that was read as `_BYTES`."""
    strings = (set(columns[name]) for name, kind in about.readstat_variable_types.items() if kind == "string")
    labels = (one.values() for one in about.value_labels.values())
    return "\n".join(sorted(filter(None, chain(columns, about.column_labels, *labels, *strings)))).encode(_BYTES)


def _load(raw: bytes, kind: StatKind, encoding: str | None) -> tuple[dict[str, list[Any]], Any, Format]:
    form = Format(kind=kind.package, encoding=encoding)
    first = encoding if kind.tells_encoding else _BYTES
    about = _parse(raw, kind, first, metadataonly=True)[1]
    limits.require(about.number_columns, limits.COLUMNS, "columns", "Split the file.")
    limits.require(about.number_rows or 0, limits.ROWS, "rows", "Split the file.")
    limits.require((about.number_rows or 0) * about.number_columns, limits.DESIGN_CELLS, "cells", "Split the file.")
    columns, about = _parse(raw, kind, first)
    if kind.tells_encoding or (words := _words(columns, about)).isascii():
        return columns, about, form
    form.encoding = encoding or detect_encoding(words)
    form.encodings = encoding_choices(words, form.encoding)
    del columns
    return *_parse(raw, kind, form.encoding), form


def _variable(name: str, cells: list[Any], about: Any, package: Package, options: ReadOptions) -> Variable:
    worded = about.readstat_variable_types[name] == "string"
    values = pl.Series("c", cells, pl.String) if worded else pl.Series("c", np.array(cells, float), nan_to_null=True)
    own, labels = options.columns.get(name, ColumnOptions()), about.variable_value_labels.get(name)
    keep = (options.fault_codes if own.fault_codes is None else own.fault_codes) is False
    unit = None if worded else unit_of(about.original_variable_types[name] or "", package)
    variable = with_labels(name, values, labels, "number" if unit else own.type, keep) if labels else Variable(values)
    if unit and (own.type != "number" or unit == "time"):
        variable = replace(variable, values=as_moments(variable.values, unit, package))
    label = (about.column_names_to_labels[name] or "").strip()
    return replace(variable, facts={**variable.facts, "label": label[:200]}) if label not in ("", name) else variable


def read_stat_file(raw: bytes, kind: StatKind, options: ReadOptions) -> Reading:
    if kind.reader == "read_xport":
        _require_one_whole_table(raw, kind)
    # The value labels come last, and the reader does not miss them.
    if raw.startswith(b"<stata_dta>") and b"</stata_dta>" not in raw[-1024:]:
        raise _damaged(kind)
    if kind.reader == "read_por" and options.encoding:
        raise BattenError("The file is an SPSS portable file, to which 'encoding' cannot apply. Leave that out.")
    columns, about, form = _load(raw, kind, options.encoding)
    if None in columns:
        raise _damaged(kind)
    # Each list is let go as soon as it is an array.
    variables = {name: _variable(name, columns.pop(name), about, kind.package, options) for name in list(columns)}
    return read_variables(variables, options, form)
