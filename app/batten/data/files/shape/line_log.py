"""The account of every line of a file."""

from collections.abc import Iterable, Iterator

from batten.data.files.options import Lines, Reason, Skipped, SkippedRow
from batten.data.files.shape.cells import Record
from batten.data.files.spelling import EXACT
from batten.errors import Notice, quoted

SHOWN_LINES = 100
_CALLED = {
    "title": "above the table",
    "units": "units",
    "repeated-header": "the header again",
    "total": "a total",
    "note": "a note",
    "left-out": "left out by hand",
}


class LineLog:
    """What became of each line."""

    def __init__(self, data: int = 0) -> None:
        self.header, self.data = 0, data
        self._skipped: dict[Reason, Skipped] = {}

    def skip(self, record: Record, reason: Reason) -> None:
        entry = self._skipped.get(reason) or self._skipped.setdefault(reason, Skipped(reason=reason))
        if reason != "blank" and len(entry.rows) < SHOWN_LINES:
            text = " | ".join(filter(None, (cell.strip().lstrip(EXACT) for cell in record.cells[:20])))
            entry.rows.append(SkippedRow(line=record.line, text=text[:200]))
        entry.count += record.span
        entry.lines += range(record.line, record.line + min(record.span, SHOWN_LINES - len(entry.lines)))

    def filled(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            if (record.cells and record.cells[0].strip()) or "".join(record.cells).strip():
                yield record
            else:
                self.skip(record, "blank")

    def lines(self) -> Lines:
        for entry in self._skipped.values():
            entry.lines.sort()
            entry.rows.sort(key=lambda row: row.line)
            entry.text = entry.rows[0].text if entry.rows else ""
        skipped = sorted(self._skipped.values(), key=lambda entry: entry.lines[0])
        total = self.header + self.data + sum(entry.count for entry in skipped)
        return Lines(total=total, header=self.header, data=self.data, skipped=skipped)

    def warnings(self, lines_before: int = 0) -> list[Notice]:
        parts = [
            f"line {lines_before + entry.lines[0]} ({_CALLED[entry.reason]}: {quoted(entry.text)})"
            + (f" and {entry.count - 1:,} more like it" if entry.count > 1 else "")
            for entry in self.lines().skipped
            if entry.reason in _CALLED
        ]
        return [Notice(code="rows-skipped", message=f"Skipped {'; '.join(parts)}.")] if parts else []
