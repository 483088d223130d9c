"""Splitting lines of text whose columns are set apart by spaces."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

Splitter = Callable[[str], list[str]]

# R writes a quote inside quotes with a backslash, and spreadsheets write it twice.
_QUOTED = r'"((?:\\"|[^"]|"")*)"(?!\S)'
# A value is one word; or a time with its date and its AM; or any words up to a wider gap.
_PATTERNS = [
    re.compile(rf"{_QUOTED}|({value})", re.ASCII)
    for value in (r"\S+", r"(?:\d+[-/]\d+[-/]\d+ )?\d+:\S+(?: [AP]M\b)?|\S+", r"\S+(?: \S+)*")
]
_LONGEST = 2000


def _by_pattern(pattern: re.Pattern[str], line: str) -> list[str]:
    return [plain or inner.replace('\\"', '"').replace('""', '"') for inner, plain in pattern.findall(line)]


def _by_position(cuts: Sequence[int], otherwise: Splitter, line: str) -> list[str]:
    if any(line[cut : cut + 1].strip() for cut in cuts):
        return otherwise(line)
    return [line[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def _agreement(split: Splitter, sample: Sequence[str]) -> int:
    """How many lines have the commonest number of fields, if that is at least two."""
    counts = Counter(len(split(line)) for line in sample)
    return max((lines for fields, lines in counts.items() if fields > 1), default=0)


def one_word_each(line: str) -> list[str]:
    return _by_pattern(_PATTERNS[0], line)


def choose_splitter(sample: Sequence[str]) -> Splitter:
    """The way of splitting on which most lines agree. Fixed positions come last, and alone allow an empty cell."""
    if max(map(len, sample), default=0) > _LONGEST:
        return one_word_each
    ways: list[Splitter] = [one_word_each, *(partial(_by_pattern, pattern) for pattern in _PATTERNS[1:])]
    if 2 * sum("  " in line.strip() or "\t" in line for line in sample) < len(sample):
        ways.pop()
    best = max(ways, key=lambda split: _agreement(split, sample))
    wide = [i for i, line in enumerate(sample) if "  " in line.strip()]
    table = sample[wide[0] : wide[-1] + 1] if wide else []
    uneven = len(table) > 2 and _agreement(best, table) < len(table)
    if uneven and not any('"' in line or "\t" in line for line in table):
        width = max(map(len, table))
        inked = np.array([any(line[i : i + 1].strip() for line in table) for i in range(width)])
        cuts = np.flatnonzero(~inked[:-1] & inked[1:] & np.maximum.accumulate(inked)[:-1]).tolist()
        fixed = partial(_by_position, cuts, best)
        if cuts and all(fixed(table[0])[1:]):
            return fixed
    return best
