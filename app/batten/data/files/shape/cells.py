"""What a file's rows hold, before it is known which are data."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from batten.arrays import Flags, Ints
from batten.data.files.options import FileOptions
from batten.data.files.spelling import Vocabulary, encode

BLANK, ABSENT, VALUE, WORD = range(4)


NO_VALUE = (
    r"[<>≤≥~]=? ?([^\w\s]{0,2}\d.*|[a-z.]{2,5}|(det|lim).*)|[-–—?.*:]+|#[A-Z/0]+[!?]|-?inf(inity)?|n\.? ?[adc]\.?"
    r"|b\.?[dq]\.?l\.?|lo[dq]|ove?r(flo?w)?|missing|unknown|pending|tbd"
)


_BASE_UNIT = (
    r"(?:[pnµμumcdhkMGT]?(?:m|g|s|l|L|A|V|W|Wh|J|N|Pa|Hz|K|mol|M|bar|Ω|eV|B|Gy|Sv|IU|U|S|cal|t)"
    r"|[°º] ?[CF]?|deg(?:rees| ?[CF])?|C|%|‰"
    r"|pp[mbt]|min|h|hrs?|d|yrs?|ha|rpm|bpm|mph|psi|atm|mmHg|dB|rad|ft|in|lbs?|oz|mi|a\.u\.|AU|USD|EUR|GBP|CHF|[$€£]|1"
    r"|(?:milli|micro|kilo|centi)?(?:sec(?:ond)?s?|minutes|hours|days|weeks|months|years|met(?:er|re)s|grams|lit(?:er|re)s"
    r"|volts|amps|watts)|tonnes|percent|counts?|units?|dollars|euros|persons|people|thousands|millions)(?:\^?-?[123]|[²³]|⁻[¹²³])?"
)
_UNIT = re.compile(
    rf"\(.*\)|\[.*\]|(?:in )?{_BASE_UNIT}(?:(?: ?[/·*] ?| per | ){_BASE_UNIT})*|(?i:[ymd]{{2,4}}[-/.][ymd/.-]+|hh:mm.*)"
)


class Record(NamedTuple):
    """One row as the file has it. It starts on `line` and takes up `span` lines."""

    line: int
    span: int
    cells: list[str]


def is_unit(cell: str) -> bool:
    return len(cell) < 60 and bool(_UNIT.fullmatch(cell.strip()) or not cell.strip("-–— "))


def gaps(rows: Sequence[Record]) -> Flags:
    """Which rows come after a blank line, or in a double-spaced file after more than usual."""
    blanks = np.array([row.line - above.line - above.span for above, row in pairwise(rows)])
    return np.append(False, blanks > (blanks.min() if len(blanks) > 2 else 0))


def kinds_of(rows: Sequence[Record], width: int, options: FileOptions) -> Ints:
    """What each cell holds. ABSENT is any way of saying that there is no value, such as NA or <0.5."""
    cells = [row.cells[j] if j < len(row.cells) else "" for row in rows for j in range(width)]
    distinct, codes = encode(pl.Series(cells, dtype=pl.String))
    words = Vocabulary(distinct, options.missing)
    kinds = np.where(words.missing, ABSENT, np.where(words.is_number | words.is_date, VALUE, WORD))
    for i in np.flatnonzero(kinds == WORD).tolist():
        kinds[i] = ABSENT if re.fullmatch(NO_VALUE, words.labels[i], re.I) else WORD
    kinds[(words.words == "").to_numpy()] = BLANK
    return np.asarray(kinds[codes].reshape(len(rows), width))
