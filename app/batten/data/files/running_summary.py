"""Describes a table that goes by a piece at a time, and holds the pieces to one set of types and labels."""

from dataclasses import dataclass, field

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.data.describe import FEW, Column
from batten.data.files.interpret import Reading
from batten.data.files.options import ReadOptions
from batten.data.identifiers import holds_identifiers
from batten.data.table import SECONDS_A_DAY, ColumnType, Labels, Table, assemble, cells
from batten.errors import FileError, Notice, listed, quoted


class LateIdentifiers(Exception):
    """A column is numbers in one piece, and too long for that in another. All of it must be read again as text."""

    def __init__(self, column: str) -> None:
        self.column = column


@dataclass
class _ColumnSummary:
    """`kind` is None until the column has had a value. Dates count in seconds here. `spellings` has the first of each
    label, under the key that all its spellings share; past a limit it is None, as is `few` past `FEW` values."""

    kind: ColumnType | None = None
    remark: str | None = None
    time: bool = False
    missing: int = 0
    low: float = np.inf
    high: float = -np.inf
    total: float = 0.0
    identifiers: bool = False
    few: set[float] | None = field(default_factory=set)
    spellings: dict[str, str] | None = field(default_factory=dict)

    def add_numbers(self, values: Floats, low: float, high: float, missing: int) -> None:
        self.low, self.high = min(self.low, low), max(self.high, high)
        self.total += float(np.nansum(values) if missing else values.sum())
        for part in values[: 3 * FEW], values:
            if self.few is not None:
                self.few |= set(np.unique(part[~np.isnan(part)]).tolist())
                self.few = self.few if len(self.few) <= FEW else None

    def add_labels(self, labels: Labels, merges: bool) -> Labels:
        if self.spellings is None:
            return labels
        spelt = [self.spellings.setdefault(level.casefold() if merges else level, level) for level in labels.levels]
        self.spellings = self.spellings if len(self.spellings) <= limits.GROUPS else None
        return labels if spelt == list(labels.levels) else Labels.of(Labels(labels.codes, spelt).words())


class RunningSummary:
    def __init__(self, options: ReadOptions) -> None:
        self._options, self._seen = options, dict[str, _ColumnSummary]()
        self.rows, self.warnings = 0, dict[str, Notice]()

    def add(self, reading: Reading) -> Table:
        """The piece as it is to be stored: its columns in the first piece's order, and dates in seconds."""
        table = reading.table
        self._seen = self._seen or {name: _ColumnSummary() for name in table.types}
        if odd := sorted(self._seen.keys() ^ table.types.keys()):
            raise FileError(f"Its columns are not those of the rows before it: only one has {listed(odd)}.")
        parts = {name: self._add(name, seen, table) for name, seen in self._seen.items()}
        self.rows += table.rows
        for warning in reading.warnings:
            if warning.code == "labels-merged":
                self.warnings.setdefault(warning.code, warning)
            elif len(self.warnings) < 20:
                self.warnings.setdefault(warning.message, warning)
        return assemble(parts, table.rows)

    def _add(self, name: str, seen: _ColumnSummary, table: Table) -> tuple[ColumnType, Floats | Labels]:
        kind, missing = table.types[name], table.missing_count(name)
        seen.missing += missing
        if missing == table.rows:
            return "number", np.full(table.rows, np.nan)
        kinds, remark = {seen.kind or kind, kind}, table.remarks.get(name)
        seen.identifiers |= holds_identifiers(table, name)
        if seen.identifiers and "number" in kinds:
            raise LateIdentifiers(name)
        if not (len(kinds) == 1 or kinds in ({"date", "datetime"}, {"category", "text"})):
            raise FileError(
                f"Column {quoted(name)} reads as {kind} here, and as {seen.kind} in the rows before. "
                f"{remark or seen.remark or ''} --type {quoted(f'{name}=TYPE')} settles it.".replace("  ", " ")
            )
        seen.kind, seen.remark = "datetime" if "datetime" in kinds else kind, seen.remark or remark
        seen.time |= name in table.times
        if name in table.labels:
            own = self._options.columns.get(name)
            merges = not (own and (own.merge_labels is False or own.type == "text"))
            labels = seen.add_labels(table.labels[name], merges)
            if labels is not table.labels[name]:
                message = (
                    f"In {quoted(name)}, labels that differ only in letter case are one level, spelt as it first came."
                )
                self.warnings.setdefault(message, Notice(code="labels-merged", message=message))
            return kind, labels
        unit, slot = SECONDS_A_DAY if kind == "date" else 1, table.slots[name]
        values = table.numbers(name) if unit == 1 else table.numbers(name) * unit
        seen.add_numbers(values, unit * table.extent.low[slot], unit * table.extent.high[slot], missing)
        return kind, values

    @property
    def levels(self) -> dict[str, list[str]]:
        return {name: sorted(seen.spellings.values()) for name, seen in self._seen.items() if seen.spellings}

    def columns(self) -> list[Column]:
        found = []
        for name, seen in self._seen.items():
            kind, present = seen.kind or "number", self.rows - seen.missing
            column: Column = {"name": name, "type": kind, "missing": seen.missing}
            if kind in ("category", "text"):
                own, levels = self._options.columns.get(name), sorted((seen.spellings or {}).values())
                guess = Labels.kind(len(levels), present) if levels and not seen.remark else "text"
                column["type"] = (own and own.type) or guess
                if levels:
                    column["distinct"], column["levels"] = len(levels), [level[:200] for level in levels[:FEW]]
                if seen.remark:
                    column["remark"] = seen.remark
            else:
                ends = np.array([seen.low, seen.high]) / (SECONDS_A_DAY if kind == "date" else 1)
                column["min"], column["max"] = cells(ends, kind)
                if kind == "number":
                    column["mean"] = seen.total / present if present else None
                if seen.time:
                    column["shown_as"] = "time"
                if seen.few is not None:
                    column["distinct"] = len(seen.few)
            found.append(column)
        return found
