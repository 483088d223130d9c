"""The rows of a text file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import polars as pl

from batten.data.files.aligned import choose_splitter, one_word_each
from batten.data.files.grid import LineLog
from batten.data.files.layout import Record
from batten.data.files.options import FileOptions
from batten.data.files.spelling import Vocabulary
from batten.errors import FileError

_DELIMITERS = "\t;|, "
_SAMPLE_LINES, _SAMPLE_CHARACTERS, _SAMPLE_CELLS = 100, 100_000, 12
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]*', re.I)
_ESCAPED_QUOTE = re.compile(r'\\"(?=[^\t\r\n])')
_MARKUP = re.compile(r'\s*(?:(?P<JSON>\{\s*"|\[\s*[\[{])|<(?:\?xml|!doctype|html|table))', re.I)


def _lines(raw: bytes, encoding: str) -> Iterator[str]:
    try:
        with io.TextIOWrapper(io.BytesIO(raw), encoding, newline="") as stream:
            yield stream.readline().removeprefix("\ufeff")
            yield from stream
    except UnicodeError:
        raise FileError(f"The file is not valid {encoding}. Set 'encoding' to the one that it was saved in.") from None


class TextFile:
    def __init__(self, raw: bytes, encoding: str, options: FileOptions) -> None:
        self._raw, self.encoding = raw, encoding
        self._declared = _SEPARATOR_LINE.fullmatch(next(_lines(raw, encoding)))
        sample, size = [], 0
        for line in islice(_lines(raw, encoding), max(bool(self._declared), (options.header_row or 1) - 1), None):
            if line.strip():
                sample.append(line.rstrip("\r\n")[:_SAMPLE_CHARACTERS])
                size += len(line)
            if len(sample) >= _SAMPLE_LINES or (len(sample) >= 8 and size >= _SAMPLE_CHARACTERS):
                break
        if markup := _MARKUP.match("".join(sample[:3])):
            raise FileError(
                f"The file is {markup.lastgroup or 'HTML or XML'}, not a table. Save it as CSV or as a workbook."
            )
        if any("\0" in line for line in sample):
            raise FileError(f"The file is not {encoding} text. Set 'encoding', or save it as CSV or as a workbook.")
        self._spaced = choose_splitter(sample)
        declared = self._declared[1] if self._declared and self._declared[1] not in '"\r\0' else None
        self.delimiter = options.delimiter or declared or self._detect(sample, options)

    def _detect(self, sample: list[str], options: FileOptions) -> str | None:
        """The delimiter that gives the most even rows, and leaves the most digits inside whole numbers and dates.

        None means a single column, which wins only if no line but a number or a date holds a likelier delimiter.
        """
        splits = {mark: self._trial(sample, mark) for mark in _DELIMITERS if any(mark in line for line in sample)}
        splits[""] = [[line.strip().strip('"')] for line in sample]
        shown = [cell for rows in splits.values() for row in rows for cell in row[:_SAMPLE_CELLS]]
        words = Vocabulary(pl.Series(shown, dtype=pl.String).unique(), None)
        values = set(words.cells.filter(words.is_number | words.is_date))

        def wholeness(rows: list[list[str]]) -> float:
            cells = [cell for row in rows for cell in row[:_SAMPLE_CELLS] if re.search("[0-9]", cell)]
            return sum(cell in values for cell in cells) / max(len(cells), 1)

        alone = splits.pop("")
        merits = {mark: _evenness(rows) * (1 + 2 * wholeness(rows)) for mark, rows in splits.items()}
        if " " in merits:
            # Spaces turn up in any file, so they need the clearer case; in a column of phrases they have none.
            phrases = wholeness(splits[" "]) < 0.3 and self._spaced is one_word_each
            merits[" "] *= 0 if phrases else 0.85
        best = max(merits, key=merits.__getitem__, default=None)
        if best is None or merits[best] < 0.15:
            return None
        header, *rest = (row[0] for row in alone)
        divided = [row[0] for row in alone if best in row[0]]
        marks_values = best in ", " and all(line in values for line in divided)
        if marks_values and (header not in values or options.decimal == best):
            return None
        if best == " " and wholeness([[line] for line in rest]) > 0.9 and len(splits[" "][0]) != len(splits[" "][-1]):
            return None
        return best

    def _trial(self, sample: list[str], mark: str) -> list[list[str]]:
        if mark == " ":
            return [self._spaced(line) for line in sample]
        rows: list[list[str]] = []
        # A quote left open runs past the longest field allowed, which is no reason to stop looking.
        with suppress(csv.Error):
            rows += csv.reader(sample, delimiter=mark, skipinitialspace=True)
        return rows

    def records(self, log: LineLog) -> Iterator[Record]:
        lines, start = _lines(self._raw, self.encoding), 1
        if self._declared:
            log.skip(Record(1, 1, [next(lines)]), "separator-line")
            start = 2
        if self.delimiter == " ":
            return (Record(i, 1, self._spaced(line)) for i, line in enumerate(lines, start))
        if self.delimiter == "\t":
            # R's write.table puts a backslash before a quote inside quotes. At a cell's end it is a folder's name.
            lines = (_ESCAPED_QUOTE.sub('""', line) if '\\"' in line and line[0] == '"' else line for line in lines)
        return _quoted_records(lines, self.delimiter or "\0", start)


def _evenness(rows: list[list[str]]) -> float:
    """The share of rows that have the commonest number of fields, if that is at least two. Titles do not count."""
    counts = [len(row) for row in rows]
    for usual, count in Counter(count for count in counts if count > 1).most_common(1):
        return count / (len(counts) - min(counts.index(usual), len(counts) // 2))
    return 0.0


def _quoted_records(lines: Iterator[str], delimiter: str, line: int) -> Iterator[Record]:
    taken: list[str] = []
    mark = re.escape(delimiter)
    field = rf'(?: *"(?:[^"]|"")*+" *|[^"{mark}\r\n][^{mark}\r\n]*+|)'
    closed = re.compile(rf"{field}(?:{mark}{field})*+[\r\n]*")

    def watched() -> Iterator[str]:
        for text in lines:
            taken.append(text)
            yield text
        # The reader asks for this only between rows, or inside a quote that never closes.
        if taken:
            raise csv.Error

    try:
        for cells in csv.reader(watched(), delimiter=delimiter, skipinitialspace=True):
            # A stray opening quote would swallow the rows after it, up to the next quote.
            if len(taken) > 1 and not closed.fullmatch("".join(taken)):
                raise csv.Error
            yield Record(line, len(taken), cells)
            line += len(taken)
            taken.clear()
    except csv.Error:
        cause = "opens a quote that is never closed" if '"' in "".join(taken[:1]) else "is over 131,072 characters long"
        raise FileError(
            f"A cell on line {line} {cause}. Mend that cell; a quote inside quotes is written twice."
        ) from None
