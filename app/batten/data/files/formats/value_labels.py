"""What the labels of a Stata or SPSS variable's values make of it: a category, or a measurement with a few codes."""

import re
from collections import Counter
from collections.abc import Mapping, Set
from typing import Any

import polars as pl

from batten import limits
from batten.data.files.formats.typed import Variable, declared
from batten.data.table import ColumnType, label_of
from batten.errors import Notice, counted, quoted

_SHOWN = 20
_NO_ANSWER = re.compile(
    r"\b(refus|declined|missing|unknown|inap|skipped|do(n.?t| not|es not) (know|apply)|can.?t (choose|say|remember)"
    r"|no (answer|response|data)|not (app|asked|answered|ascertained|available|known|stated|reported|in universe)"
    r"|keine angabe|wei(ß|ss) nicht|verweigert|trifft nicht zu|ne sait pas|no (sabe|contesta)|não sabe|weet niet)"
    r"|^\W*\d*\W*(n/?a|dk|iap|nap|niu|dk\W+na|ns\W+nc|nsp)\W*$",
    re.I,
)
# Such as -9, 77, 98 and 9999.
_CODE = re.compile(r"-\d+|77+|88+|9+[6-9]")


def _looks_like_code(code: float, labels: Mapping[Any, str], low: float, high: float) -> bool:
    """Whatever its label's language. Not the end of a scale from -3 to 3, nor 99 for '99 or older'."""
    beyond = (code < 0 <= low and (code < -5 or -code not in labels)) or code > max(high, 0)
    digits = label_of(code)
    return beyond and bool(_CODE.fullmatch(digits)) and not _repeats(labels[code], digits)


def _repeats(label: str, digits: str) -> bool:
    return bool(re.search(rf"{digits}\s*(\+|or\b|and\b)|[>≥<≤]=?\s*{digits}", label))


def _listed(codes: Set[Any], labels: Mapping[Any, str]) -> str:
    return ", ".join(f"{label_of(code)} ({quoted(labels[code])})" for code in sorted(codes)[:5])


def with_labels(
    name: str, values: pl.Series, labels: Mapping[Any, str], wanted: ColumnType | None, keep: bool
) -> Variable:
    """`wanted` is the caller's type. With `keep`, no code is made missing."""
    seen = set(values.to_list()) - {"", None}
    labelled = {code for code in seen if labels.get(code, "").strip()}
    plain, no_answers = seen - labelled, {code for code in labelled if _NO_ANSWER.search(labels[code])}
    # A stray code or two does not make a measurement.
    nominal = len(labelled - no_answers) >= max(3 * len(plain), 1) or values.dtype == pl.String
    if wanted in ("category", "text") or (wanted is None and nominal):
        return _category(values, seen, {code: labels[code].strip() for code in labelled}, labels)
    if values.dtype == pl.String or keep:
        return Variable(values)
    low, high = min(plain, default=-1e308), max(plain, default=1e308)
    if codes := no_answers | {code for code in labelled if _looks_like_code(code, labels, low, high)}:
        return _without(name, values, codes, labels)
    doubtful = {code for code in labelled if code in (8, 9) and code > high and not _repeats(labels[code], f"{code:g}")}
    message = f"In {quoted(name)}, {_listed(doubtful, labels)} counts as a number. If it stands for no answer, "
    warning = Notice(code="codes-kept", message=f"{message}list it in 'missing'.")
    return Variable(values, warning=warning if doubtful else None)


def _category(values: pl.Series, seen: Set[Any], names: Mapping[Any, str], labels: Mapping[Any, str]) -> Variable:
    """Two codes with one label stay two levels."""
    uses = Counter(label.strip().casefold() for label in labels.values())
    levels = {code: label_of(code) for code in seen}
    for code, name in names.items():
        levels[code] = name if uses[name.casefold()] == 1 else f"{name} ({label_of(code)})"
    words = pl.Series("c", list(map(levels.get, values.to_list())), pl.String)
    facts = declared([levels[code] for code in sorted(levels)]) if names else {}
    return Variable(words, "category" if names and len(levels) <= limits.LEVELS else None, facts)


def _without(name: str, values: pl.Series, codes: Set[float], labels: Mapping[Any, str]) -> Variable:
    """Surveys often label a code for no answer without declaring it missing."""
    places = values.is_in(list(codes)).fill_null(False).arg_true()
    cells = [{"line": i + 1, "text": f"{label_of(values[i])} ({labels[values[i]][:200]})"} for i in places[:_SHOWN]]
    message = (
        f"In {quoted(name)}, {counted(len(places), 'cell')} with a code for no answer "
        f"{'is' if len(places) == 1 else 'are'} treated as missing: {_listed(codes, labels)}. "
        "Set 'fault_codes' to false to keep such codes as numbers."
    )
    facts = {"faults": {"codes": sorted(codes), "count": len(places), "cells": cells}}
    return Variable(values.clone().scatter(places, None), None, facts, Notice(code="fault-codes", message=message))
