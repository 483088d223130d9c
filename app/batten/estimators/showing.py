"""Lines and tables that show themselves, as text and as HTML."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from batten.errors import counted
from batten.estimators.replies import Columns, length

_WIDTH, _CELL = 100, 44


def short(text: str, most: int) -> str:
    """A user's text stays on its line, and moves no terminal's cursor."""
    text = text if len(text) <= most else text[: most - 1] + "…"
    return "".join(letter if letter.isprintable() else " " for letter in text)


def number(value: Any, digits: int = 4) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "NA"
    if isinstance(value, int) or 10**digits <= abs(value) < 1e9:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}"


def p_text(p: float | None) -> str:
    return "<2e-16" if p is not None and p < 2e-16 else number(p, 3)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return number(value) if value is None or isinstance(value, int | float) else short(str(value), _CELL)


@dataclass(frozen=True)
class ShownTable:
    """A table, of which the first `labels` columns are words. Only the `most` first rows are shown."""

    title: str
    columns: Columns
    most: int | None = None
    labels: int = 1
    noun: str = "row"

    def _cells(self) -> list[list[str]]:
        return [[short(name, _CELL), *map(_cell, own[: self.most])] for name, own in self.columns.items()]

    def _rest(self) -> list[str]:
        rest = 0 if self.most is None else length(self.columns) - self.most
        return [f"… and {counted(rest, f'more {self.noun}')}"] if rest > 0 else []

    def lines(self) -> list[str]:
        padded = [
            [(cell.ljust if k < self.labels else cell.rjust)(width) for cell in own]
            for k, own in enumerate(self._cells())
            for width in [max(map(len, own))]
        ]
        rows = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
        return [*([f"{self.title}:"] if self.title else []), *rows, *self._rest()]

    def html(self) -> str:
        def row(cells: Sequence[str], tag: str) -> str:
            sides = ("left" if k < self.labels else "right" for k in range(len(cells)))
            pairs = zip(cells, sides, strict=True)
            own = (f'<{tag} style="text-align:{side};padding:2px 8px">{escape(cell)}</{tag}>' for cell, side in pairs)
            return f"<tr>{''.join(own)}</tr>"

        head, *rows = zip(*self._cells(), strict=True)
        title = f"<p><b>{escape(self.title)}</b></p>" if self.title else ""
        table = (
            f"<table><thead>{row(head, 'th')}</thead><tbody>{''.join(row(one, 'td') for one in rows)}</tbody></table>"
        )
        return title + table + "".join(f"<p>{line}</p>" for line in self._rest())


Block = ShownTable | Sequence[str]


class Summary:
    """It shows itself at a prompt, in `print` and in a notebook. `str` gives its text."""

    def __init__(self, title: str, blocks: Sequence[Block]) -> None:
        self._title = title
        self._blocks = [one for one in blocks if (length(one.columns) if isinstance(one, ShownTable) else one)]

    def _paragraphs(self) -> Iterator[str]:
        for block in self._blocks:
            wrapped = () if isinstance(block, ShownTable) else (_wrapped(line) for line in block)
            yield "\n".join(block.lines() if isinstance(block, ShownTable) else wrapped)

    def __repr__(self) -> str:
        return self._title + "\n" + "\n\n".join(self._paragraphs())

    def _repr_html_(self) -> str:
        parts = (one.html() if isinstance(one, ShownTable) else _paragraph(one) for one in self._blocks)
        # The classes keep MathJax from reading a user's dollars.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self._title)}</b></p>{"".join(parts)}</div>'


def _wrapped(line: str) -> str:
    return textwrap.fill(short(line, len(line)), _WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def _paragraph(lines: Sequence[str]) -> str:
    return f'<p style="white-space:pre-wrap">{"<br>".join(map(escape, lines))}</p>'
