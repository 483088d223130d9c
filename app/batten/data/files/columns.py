"""The type and values of one column of text, judged on all of its rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from batten.arrays import Flags, Floats, Ints
from batten.caching import cached_property
from batten.data.files.options import ColumnOptions
from batten.data.files.spelling import Vocabulary
from batten.data.files.spelling.spelt_column import SpeltColumn
from batten.data.identifiers import too_long
from batten.data.table import SECONDS_A_DAY, ColumnType, Labels, cells
from batten.errors import CellsError, Notice, counted, listed, quoted

Setting = Literal["decimal", "date_order"]
Conventions = Mapping[Setting, str | None]
# In the order of the rows of a reading.
CHOICES: dict[Setting, Sequence[str]] = {"decimal": (".", ","), "date_order": ("dmy", "mdy", "ymd")}
_SHOWN = 20


@dataclass
class TypedColumn:
    """`facts` are further fields of the column's description. `convention` is one that its values depend on."""

    type: ColumnType
    values: Floats | pl.Series | Labels
    warning: Notice | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    convention: tuple[Setting, str] | None = None


class TextColumn(SpeltColumn):
    def __init__(
        self, name: str, words: Vocabulary, codes: NDArray[np.int32], options: ColumnOptions, lines: Ints, unit: str
    ) -> None:
        super().__init__(name, words, codes, options.type)
        self.options, self.lines, self.unit = options, lines, unit

    @cached_property
    def setting(self) -> Setting | None:
        """The convention that its values turn on: one for numbers, one for dates, and none for labels."""
        return None if self.form is None else "decimal" if self.form in ("number", "time") else "date_order"

    @cached_property
    def evidence(self) -> str | None:
        """The convention under which more of its cells can be read."""
        if self.setting is None:
            return None
        first, second = ~np.isnan(self.readings[:2]) @ self.counts
        return None if first == second else CHOICES[self.setting][int(second > first)]

    @cached_property
    def _differs(self) -> Flags:
        return np.asarray(np.abs(self.readings[0] - self.readings[1]) > 0)

    @property
    def only_points(self) -> bool:
        """Whether it is numbers such as 1.234, in doubt only because the point might group thousands."""
        if self.setting != "decimal" or self.evidence or not self._differs.any():
            return False
        return bool((np.abs(self.readings[0]) < np.abs(self.readings[1]))[self._differs].all())

    def typed(self, given: Conventions, inferred: Conventions) -> TypedColumn:
        """`given` are the caller's conventions for the whole file, and `inferred` those that its columns show."""
        assert self.setting is not None
        if self.form == "date" and self.yearless.any():
            return self._without_year()
        choices = CHOICES[self.setting]
        stated = getattr(self.options, self.setting) or given[self.setting]
        choice = stated or self.evidence or inferred[self.setting]
        row = choices.index(choice or choices[0])
        # Cells that contradict each other are dirty under either choice, so there is nothing to ask.
        contradicts = self.options.type is None and (np.isnan(self.readings[0]) != np.isnan(self.readings[1])).any()
        rivals = [0, 1] if choice is None and self._differs.any() and not contradicts else [row]
        if not stated and self.setting == "date_order" and self._year_may_lead(self.readings[row]):
            rivals.append(2)
        if len(rivals) > 1:
            return self._question(self.setting, rivals)
        values = self.readings[row].copy()
        values[self._misfits(values)] = np.nan
        dirty, kind = self.present & np.isnan(values), self._kind(values)
        used = (self.setting, choice) if choice and (self.evidence or self._differs.any()) else None
        if dirty.any():
            return self._dirty(kind, values, dirty, used)
        if self.options.type is None and self.setting == "decimal" and self._identifiers(values):
            return self.as_labels("text", remark=too_long(self.name))
        return self._as_values(kind, values, used)

    def _as_values(
        self, kind: ColumnType, values: Floats, used: tuple[Setting, str] | None, **facts: Any
    ) -> TypedColumn:
        facts |= {"shown_as": "time"} if self.form == "time" else {}
        return TypedColumn(kind, self._in_units(values, kind)[self.back], facts=facts, convention=used)

    def _without_year(self) -> TypedColumn:
        """A day is no date until it has a year, so there is only one reading to offer."""
        row = int(np.argmax(self.yearless[self.back]))
        place = self.back[row : row + 1]
        month = str(cells(self.readings[0][place], "datetime")[0])[:7]
        message = (
            f"Column {quoted(self.name)} is ambiguous: {quoted(self._texts(place)[0])} on {self.unit} "
            f"{self.lines[row]} is the month {month}, or a day with no year. It stays text. For months, set its type "
            "to date. For days, write their year in the file, or set its type to category."
        )
        typed = self.as_labels("text", remark=message)
        typed.warning = Notice(code="ambiguous-date", message=message)
        return typed

    def _year_may_lead(self, usual: Floats) -> bool:
        """Whether dates such as 24/01/15 all read with the year first, and only so make sense or lie close together."""
        other, usual = self.readings[2][self.present], usual[self.present]
        if not len(other) or np.isnan(other).any() or (other == usual).any():
            return False
        return bool(np.isnan(usual).any() or 4 * np.ptp(other) < np.ptp(usual))

    def _kind(self, values: Floats) -> ColumnType:
        if self.setting == "decimal":
            return "number"
        timed = (self.moments.timed & ~np.isnan(values) & (values % SECONDS_A_DAY != 0)).any()
        return self.options.type or ("datetime" if timed else "date")

    @staticmethod
    def _in_units(values: Floats, kind: ColumnType) -> Floats:
        return values // SECONDS_A_DAY if kind == "date" else values

    def _misfits(self, values: Floats) -> Flags:
        """Cells that can be read, but not on the scale of the rest: another currency, a lost %, a lost offset."""
        read = ~np.isnan(values)
        if self.setting == "date_order":
            # Among dates that start with their year, 24-01-02 has lost its century, and is not in 2002.
            words = self.words.words.gather(self.ids).str
            short = words.contains(r"^\d\d[-/.]\d\d?[-/.]\d\d\b").to_numpy()
            if short.any() and self.counts @ words.contains(r"^\d{4}").to_numpy() > self.counts @ short:
                return np.asarray(short & (values != self.readings[2]))
            scales = self.moments.zoned.astype(np.int64)
            read &= self.moments.timed
        elif (percent := self.words.numbers.percent[self.ids]).any():
            scales, read = percent.astype(np.int64), read & (percent | (np.abs(values) > 1))
        else:
            scales = self.words.currencies[self.ids]
            read &= scales >= 0
        if not read.any():
            return read
        return np.asarray(read & (scales != np.argmax(np.bincount(scales[read], self.counts[read]))))

    def _identifiers(self, values: Floats) -> bool:
        long = self.ids[np.abs(values) >= 2**53]
        return bool(len(long)) and bool(self.words.words.gather(long).str.contains("^[-+]?[0-9]+$").all())

    def _question(self, setting: Setting, rivals: list[int]) -> TypedColumn:
        differs = self._differs if rivals[1] == 1 else self.present & (self.readings[rivals[0]] != self.readings[2])
        rows = np.flatnonzero(differs[self.back])
        shown = np.array(list(dict.fromkeys(self.back[rows[:200]].tolist()))[:3])
        texts, kind = self._texts(shown), self._kind(self.readings[rivals[-1]])
        readings = [cells(self._in_units(reading[shown], kind), kind) for reading in self.readings[rivals]]
        meanings = " or ".join(f"{r[0]:.15g}" if isinstance(r[0], float) else r[0] or "no date" for r in readings)
        choices = [CHOICES[setting][i] for i in rivals]
        message = (
            f"Column {quoted(self.name)} is ambiguous: {quoted(texts[0])} on {self.unit} {self.lines[rows[0]]} "
            f"is {meanings}. It stays text until you set '{setting}' to {' or '.join(map(quoted, choices))}."
        )
        options = [{"choice": choice, "values": values} for choice, values in zip(choices, readings, strict=True)]
        question = {"option": setting, "cells": texts, "readings": options}
        typed = self.as_labels("text", remark=message, question=question)
        typed.warning = Notice(code="ambiguous-number" if setting == "decimal" else "ambiguous-date", message=message)
        return typed

    def _dirty(self, kind: ColumnType, values: Floats, dirty: Flags, used: tuple[Setting, str] | None) -> TypedColumn:
        rows = np.flatnonzero(dirty[self.back])
        found = list(zip(self.lines[rows[:_SHOWN]].tolist(), self._texts(self.back[rows[:_SHOWN]]), strict=True))
        places = ", ".join(f"{quoted(text)} on {self.unit} {line}" for line, text in found[:5])
        places += f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
        shown = [{"line": line, "text": text[:200]} for line, text in found]
        facts = {"dirty": {"type": kind, "count": len(rows), "cells": shown}}
        noun = "time" if self.form == "time" else kind
        opening = f"Column {quoted(self.name)} has {counted(len(rows), 'cell')} unlike its {noun}s: {places}."
        if self.options.type is None:
            message = f"{opening} It stays text until you treat them as missing: list them in 'missing', or set "
            message += f"its type to {kind}. If it holds labels, set its type to category."
            typed = self.as_labels("text", remark=message, **facts)
        elif np.isnan(values).all():
            raise CellsError(f"Column {quoted(self.name)} cannot be read as {noun}s: it holds {places}.")
        else:
            message = f"{opening} They are treated as missing."
            typed = self._as_values(kind, values, used, **facts)
        typed.warning = Notice(code="dirty-cells", message=message)
        return typed

    def _texts(self, places: Ints) -> list[str]:
        return [self.words.labels[i] for i in self.ids[places].tolist()]

    def as_labels(self, kind: ColumnType | None, **facts: Any) -> TypedColumn:
        places = np.flatnonzero(self.present)
        texts, counts = self._texts(places), self.counts[places].tolist()
        spelt: dict[str, str] = {}
        merged = kind != "text" and self.options.merge_labels is not False
        if merged:
            # Each level takes its commonest spelling, or of equally common ones the first in code-point order.
            tally: Counter[str] = Counter()
            for text, count in zip(texts, counts, strict=True):
                tally[text] += count
            for text in sorted(tally, key=lambda text: (-tally[text], text)):
                spelt.setdefault(text.casefold(), text)
            merged = kind == "category" or Labels.kind(len(spelt), sum(counts)) == "category"
        names = [spelt[text.casefold()] for text in texts] if merged else texts
        levels = sorted(set(names))
        position = {level: i for i, level in enumerate(levels)}
        codes = np.full(len(self.ids), -1, np.int32)
        codes[places] = [position[name] for name in names]
        labels = Labels(codes[self.back], levels)
        typed = TypedColumn(kind or labels.type, labels, facts=facts)
        if typed.type == "category" and len(levels) < len(places):
            self._report_merges(typed, places, names)
        return typed

    def _report_merges(self, typed: TypedColumn, places: Ints, names: list[str]) -> None:
        spellings: dict[str, list[str]] = {}
        for name, cell in zip(names, self.words.cells.gather(self.ids[places]), strict=True):
            spellings.setdefault(name, []).append(cell)
        merged = [(name, found) for name, found in spellings.items() if len(found) > 1]
        examples = "; ".join(f"{listed(found)} as {quoted(name)}" for name, found in merged[:3])
        typed.facts["merged"] = [{"level": name, "spellings": found[:_SHOWN]} for name, found in merged[:_SHOWN]]
        message = f"In {quoted(self.name)}, labels that differ only in letter case or outer spaces are one level: "
        message += f"{examples}."
        typed.warning = Notice(code="labels-merged", message=message)
