"""The terms of a first Cox model: what was known when follow-up began, and no more than its events can bear."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from batten.arrays import Flags, Floats
from batten.caching import cached_property
from batten.data.describe import FEW, Column
from batten.data.table import Table
from batten.design.frame.censoring import TimedStatus
from batten.design.frame.follow_up_names import names_start, status_hint, time_hint, words
from batten.families.risk_sets import FollowUp, RiskSets
from batten.server.service.suggestion.glance import ranks_of, values_of

_SUBJECT = re.compile(r"((patient|subject|person|pat|pt|subj|p|usubj) ?)?id|(patient|subject|person)( (no|number))?")
_CODE = re.compile(
    r"(.* )?(id|no|code|key)|(pat|pt|subj|seq|case|obs) ?(id|no|num|number)?|index|rows?|row ?names?|unnamed.*|x \d*"
    r"|inst|cent(er|re)|site|hospital|litter|pair|enum|folds?|w|weights|train|(.* )?(date|dt)( .*)?"
)
_AGE = re.compile(r"age( .*)?|.* age|age(dx|diag\w*|yrs?)")
_TREATMENT = re.compile(r"\b(treat\w*|trt|rx|arm|drug|therapy|group|hormon\w*|chemo\w*)\b")
_EVENTS_A_DF, _MOST_TERMS, _MOST_LEVELS, _SMOOTH_DF, _TRIED = 10, 8, 8, 2, 200


def subject_of(columns: Sequence[Column], table: Table) -> str | None:
    """An identifier that some rows share."""
    for name in (c["name"] for c in columns if _SUBJECT.fullmatch(words(c["name"])) and not c["missing"]):
        if FEW <= len(table.levels(name)[0]) < 0.95 * table.rows:
            return name
    return None


def _series(name: str) -> str:
    return re.sub(r"\d+$", "#", name)


@dataclass(frozen=True)
class Covariates:
    """No row of `table` lacks a time or a status. `outcomes` are the columns of every pair of those in it."""

    table: Table
    pair: TimedStatus
    events: Flags
    outcomes: set[str]

    @cached_property
    def _residuals(self) -> Floats:
        """Each row's events, less those expected of it with no covariate."""
        table, ones = self.table, np.ones(self.table.rows)
        start = None if self.pair.start is None else np.nan_to_num(table.numbers(self.pair.start))
        stop = self.pair.times(table)
        sets = RiskSets(FollowUp(stop, start, np.zeros(table.rows, np.int64)), self.events)
        return np.asarray(self.events - sets.spread(1 / sets.sums(ones, ones).clip(min=1)))

    def _telling(self, name: str) -> float:
        """About the log-rank χ², less its df."""
        if name not in self.table.labels:
            return float((ranks_of(values_of(self.table, name)) @ self._residuals) ** 2 / self.events.mean()) - 1
        codes = self.table.levels(name)[1] + 1
        sums, counts = np.bincount(codes, self._residuals)[1:], np.bincount(codes)[1:]
        return float((sums**2 / counts).sum() / self.events.mean()) - (len(sums) - 1)

    def _named_otherwise(self, column: Column) -> bool:
        name, own = column["name"], words(column["name"])
        ending = column.get("distinct", FEW) <= _MOST_LEVELS and status_hint(name, column.get("levels", ())) > 0
        timed = time_hint(name) > 1 or names_start(name) or status_hint(name) > 1
        return bool(name in self.outcomes or ending or timed or _CODE.fullmatch(own) or _SUBJECT.fullmatch(own))

    def _sound(self, name: str) -> bool:
        """Not if it restates the outcome, or has a level with no ratio to find."""
        values = values_of(self.table, name)
        known = ~np.isnan(values)
        levels, codes = np.unique(values[known], return_inverse=True)
        if known.mean() < 0.9 or len(levels) < 2:
            return False
        if name in self.table.labels or len(levels) == 2:
            events, rows = np.bincount(codes, self.events[known]), np.bincount(codes)
            return len(levels) <= _MOST_LEVELS and events.min() >= 2 and not (events == rows)[rows > 30].any()
        ranks, time = ranks_of(values), self.pair.times(self.table)
        # Such as the age at exit.
        ends = any(np.isclose(values - time, entry).mean() > 0.9 for entry in self._entries)
        restates = max(abs(ranks @ ranks_of(time)), abs(ranks @ ranks_of(self.events.astype(np.float64)))) > 0.85
        return not (ends or (restates and not _TREATMENT.search(words(name))))

    @cached_property
    def _entries(self) -> list[Floats]:
        return [self.table.numbers(name) for name in self.table.slots if names_start(name)][:FEW]

    def candidates(self, columns: Sequence[Column], most: int | None = None) -> list[Column]:
        named = [c for c in columns if c["type"] in ("number", "category") and not self._named_otherwise(c)]
        # Numbered columns that run out of values were measured during follow-up.
        visits = {_series(c["name"]) for c in named if self.table.missing_count(c["name"]) > self.table.rows / 10}
        return [c for c in named[:most] if _series(c["name"]) not in visits and self._sound(c["name"])]

    def terms(self, columns: Sequence[Column]) -> list[Any]:
        """A smooth, any treatment, and then the most telling of the rest, in the table's order."""
        ranked = sorted(self.candidates(columns, _TRIED), key=lambda c: -self._telling(c["name"]))
        ranked.sort(key=lambda c: not (_AGE.fullmatch(words(c["name"])) or _TREATMENT.search(words(c["name"]))))
        room = self.events.sum() / _EVENTS_A_DF
        curved = [c for c in ranked if c["type"] == "number" and c.get("distinct", FEW) >= 10 and room >= _SMOOTH_DF]
        chosen, room = [c["name"] for c in curved[:1]], room - _SMOOTH_DF * bool(curved)
        for name, df in ((c["name"], c["distinct"] - 1 if c["type"] == "category" else 1) for c in ranked):
            if len(chosen) < _MOST_TERMS and (df <= room or not chosen) and self._adds_to(chosen, name):
                chosen, room = [*chosen, name], room - df
        rest = [name for name in self.table.types if name in chosen[bool(curved) :]]
        rest.sort(key=lambda name: not _TREATMENT.search(words(name)))
        return [*({"column": c["name"], "kind": "smooth"} for c in curved[:1]), *rest]

    def _adds_to(self, chosen: list[str], name: str) -> bool:
        own = ranks_of(values_of(self.table, name))
        repeats = any(abs(own @ ranks_of(values_of(self.table, other))) > 0.9 for other in chosen)
        return not repeats and self.table.missing([*chosen, name]).mean() <= 0.1
