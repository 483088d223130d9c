"""The formulas of one row of a spreadsheet, and the tables that they read.

They hold none of the user's text, and use only functions that Excel and LibreOffice share. Each step is #N/A or another
error where it is undefined.
"""

from collections.abc import Sequence
from typing import NamedTuple

from batten.data.table import SECONDS_A_DAY, ColumnType
from batten.design.terms.expression import (
    ColumnFunction,
    Hinge,
    Key,
    LinkExpression,
    Lookup,
    Piecewise,
    Power,
    Transformed,
    is_label,
)
from batten.models.export import limits
from batten.models.export.arithmetic import Arithmetic, horner
from batten.models.export.model_expression import ModelExpression

ROW = "{row}"
TABLES = "Tables"
_SERIAL_OF_1970 = 25_569
_WRITE = Arithmetic(lambda value: repr(float(value)).upper().removesuffix(".0"), "POWER({},{})")


class SheetStep(NamedTuple):
    """`ROW` stands for the row's number in `formula`."""

    title: str
    formula: str


class SheetLine(NamedTuple):
    cells: Sequence[Key]
    heading: bool = False


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


class SheetFormulas:
    """A row has the inputs, the two `answers`, an empty cell and the `steps`. All in one row, they stay together
    when rows are sorted, moved or copied down."""

    def __init__(self, formula: ModelExpression) -> None:
        self.steps: list[SheetStep] = []
        self.tables: list[SheetLine] = []
        self.first_step = len(formula.columns) + 3
        self._inputs = {
            name: self._step(f"read {name}", _read(f"{letters(place)}{ROW}", kind))
            for place, (name, kind) in enumerate(formula.columns.items())
        }
        sums = [self._sum(link) for link in formula.links]
        if formula.group is None:
            link = self._step("sum", sums[0])
        else:
            totals = [self._step(f"sum, group {place + 1}", one) for place, one in enumerate(sums)]
            group = self._step("group, from 0", self._lookup(formula.group))
            link = self._step("sum", f"INDEX({totals[0]}:{totals[-1]},1,{group}+1)")
        given = f"COUNTA(A{ROW}:{letters(len(formula.columns) - 1)}{ROW})" if formula.columns else "1"
        answers = {"predicted mean": formula.model.family.link.code["xlsx"].format(link), "link": link}
        self.answers = [SheetStep(title, f'IF({given}=0,"",IFERROR({one},NA()))') for title, one in answers.items()]

    def _step(self, title: str, formula: str) -> str:
        place = self.first_step + len(self.steps)
        limits.require(place + 1, limits.SHEET_COLUMNS, "or more columns in a spreadsheet")
        self.steps.append(SheetStep(title, formula))
        return f"{letters(place)}{ROW}"

    def _table(self, title: str, headings: Sequence[str], rows: Sequence[Sequence[Key]]) -> list[str]:
        """Gives the range of each column."""
        self.tables += [SheetLine([title], heading=True), SheetLine(headings, heading=True)]
        first, last = len(self.tables) + 1, len(self.tables) + len(rows)
        self.tables += [*map(SheetLine, rows), SheetLine([])]
        return [f"{TABLES}!${letter}${first}:${letter}${last}" for letter in map(letters, range(len(headings)))]

    def _sum(self, link: LinkExpression) -> str:
        factors = {factor: self._factor(factor) for factor in link.factors}
        terms = [
            self._step(" × ".join(one.column for one in own), _WRITE.product(weight, [factors[one] for one in own]))
            for weight, own in link.summands
        ]
        return _WRITE.number(link.constant) + (f"+SUM({terms[0]}:{terms[-1]})" if terms else "")

    def _factor(self, factor: ColumnFunction) -> str:
        x = self._inputs[factor.column]
        if isinstance(factor, Power):
            return _WRITE.power(x, factor)
        if isinstance(factor, Hinge):
            return f"MAX(0,{'' if factor.above else '-'}{_WRITE.shifted(x, factor.knot)})"
        if isinstance(factor, Transformed):
            return _WRITE.shifted(f"{'LN' if factor.kind == 'log' else factor.kind.upper()}({x})", factor.centre)
        return self._lookup(factor) if isinstance(factor, Lookup) else self._curve(factor)

    def _lookup(self, lookup: Lookup) -> str:
        x = self._inputs[lookup.column]
        keys, values = self._table(f"Levels of {lookup.column}", ["level", "value"], list(lookup.values.items()))
        # MATCH and VLOOKUP would ignore case, and take * and ? for wildcards. Joining "" makes the range an array
        # in every engine.
        same = f'EXACT({keys}&"",{x})' if isinstance(next(iter(lookup.values)), str) else f"({keys}={x})"
        if lookup.optional:
            return f"IF(ISERROR({x}),0,SUMPRODUCT({same}*{values}))"
        return f"IF(SUMPRODUCT({same}*1)=1,SUMPRODUCT({same}*{values}),NA())"

    def _curve(self, curve: Piecewise) -> str:
        x, name = self._inputs[curve.column], curve.column
        if curve.period is not None:
            x, period = _WRITE.shifted(x, curve.start), _WRITE.number(curve.period)
            x = self._step(f"phase of {name}", f"{x}-{period}*INT({x}/{period})")
        powers = [f"t^{power}" for power in reversed(range(curve.pieces.shape[1] - 2))]
        rows = [[start, *piece] for start, piece in zip([-1e307, *curve.breaks], curve.pieces.tolist(), strict=True)]
        title = f"Pieces of {name}, in t = (x - origin) / scale"
        starts, *columns = self._table(title, ["from", "origin", "scale", *powers], rows)
        piece = self._step(f"piece of {name}", f"MATCH({x},{starts},1)")
        origin, scale, *coefficients = (f"INDEX({column},{piece})" for column in columns)
        return horner(coefficients, self._step(f"t of {name}", f"({x}-{origin})/{scale}"))


def _read(cell: str, kind: ColumnType) -> str:
    if is_label(kind):
        return f'IF(ISBLANK({cell}),NA(),IF(ISLOGICAL({cell}),IF({cell},"true","false"),{cell}&""))'
    if kind == "number":
        return f"IF(ISNUMBER({cell}),{cell},NA())"
    # A date is held to about a microsecond, so unrounded it could fall on the wrong side of a knot.
    seconds = f"ROUND(({cell}-{_SERIAL_OF_1970})*{SECONDS_A_DAY},3)"
    value = f"{seconds}/{SECONDS_A_DAY}" if kind == "date" else seconds
    # Excel and LibreOffice number the days of early 1900 differently.
    return f"IF(ISNUMBER({cell}),IF(OR({cell}<0,{cell}>=61),{value},NA()),NA())"
