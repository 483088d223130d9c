"""The time, status and event of a first Cox model."""

import re
from collections.abc import Sequence

import numpy as np

from batten.data.describe import FEW, Column
from batten.data.table import Cell, Table, label_of
from batten.design.frame.censoring import TimedStatus, timed_statuses
from batten.design.frame.follow_up import likely_event
from batten.design.frame.follow_up_names import CENSORED, ENDED, status_hint, words

_TRIED = 40
_DEATH = re.compile(r"dea[dt]|died|deceased|^os\b", re.I)
_REVERSED = re.compile(r"censored|alive|surviv(ed|or)|lost")
_NO = "0", "no", "n", "false", "f"


def pairs_in(columns: Sequence[Column], table: Table, y: str | None) -> list[TimedStatus]:
    """Those that have `y` as their time or their status, if it is given. Among equals, death comes first."""
    coded = [c for c in columns if c["type"] in ("number", "category") and 2 <= c.get("distinct", FEW) <= 5]
    coded.sort(key=lambda c: -status_hint(c["name"], c.get("levels", ())))
    names = [c["name"] for c in coded]
    found = timed_statuses(table, [y]) if y in names else timed_statuses(table, names[:_TRIED], y)
    return sorted(found, key=lambda one: (-int(one.evidence), not _DEATH.search(words(one.status))))


def _lasting(table: Table, pair: TimedStatus) -> Cell:
    """The status that grows commoner among the longest times, as censoring does, if one clearly does."""
    if pair.closing is not None:
        return pair.closing
    (levels, codes), time = table.levels(pair.status), pair.times(table)
    late = (time >= np.nanquantile(time, 0.8))[codes >= 0]
    each = codes[codes >= 0] == np.arange(len(levels))[:, None]
    share = each.mean(axis=1)
    z = (each[:, late].mean(axis=1) - share) / np.sqrt(share * (1 - share) / late.sum())
    return levels[int(z.argmax())] if z.max() > 2.5 else None


def guess_event(table: Table, pair: TimedStatus) -> tuple[Cell, list[Cell] | None]:
    """The likeliest value to mark an event; and all the values, if that is in doubt."""
    (levels, codes), (event, sure) = table.levels(pair.status), likely_event(table, pair.status)
    lasting, reverse = _lasting(table, pair), bool(_REVERSED.search(words(pair.status)))
    # A column named "cens" is coded either way round.
    if sure and event != (lasting if CENSORED.search(pair.status) else pair.closing):
        return event, None
    counts = np.bincount(codes[codes >= 0])

    def merit(k: int) -> tuple[float, ...]:
        label = label_of(levels[k])
        said = 0 if CENSORED.search(label) and label.lower() not in _NO else 1 + bool(ENDED.search(label))
        coded = (label.lower() in _NO) == reverse
        return said, levels[k] != lasting, coded, counts[k] * (len(levels) > 2), k

    return levels[max(range(len(levels)), key=merit)], levels
