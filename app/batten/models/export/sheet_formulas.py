"""The formulas of one row of a spreadsheet, and the tables that they read.

They hold none of the user's text, and use only functions that Excel and LibreOffice share. Each step is #N/A or another
error where it is undefined.
"""

from collections.abc import Sequence
from typing import NamedTuple

from batten.data.table import SECONDS_A_DAY, ColumnType, label_of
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
from batten.models.export.baselines import PIECE_FIELDS, BaselineExpression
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
    """A row has the `inputs`, the `answers`, an empty cell and the `steps`. All in one row, they stay together
    when rows are sorted, moved or copied down."""

    def __init__(self, formula: ModelExpression) -> None:
        self.steps: list[SheetStep] = []
        self.tables: list[SheetLine] = []
        self.inputs: list[tuple[str, ColumnType]] = list(formula.columns.items())
        self.inputs += [("other horizon", "number")] if formula.baselines else []
        risks = len(formula.baselines.horizons) + 1 if formula.baselines else 0
        self.first_step = len(self.inputs) + (len(formula.classes) or 1) + risks + 2
        self._factors: dict[ColumnFunction, str] = {}
        cells = {name: f"{letters(place)}{ROW}" for place, name in enumerate(formula.columns)}
        self._inputs = {name: self._step(f"read {name}", _read(cells[name], formula.columns[name])) for name in cells}
        self._group = formula.group and self._step("group, from 0", self._lookup(formula.group))
        for name, keys in formula.fills.items():
            self._inputs[name] = self._filled(name, cells[name], is_label(formula.columns[name]), keys)
        sums = [self._chosen(link) for link in formula.links]
        links = [self._step(f"link {k}" if formula.classes else "sum", one) for k, one in enumerate(sums, 1)]
        answers = [("predicted mean", formula.model.family.link.code["xlsx"].format(links[0])), ("link", links[0])]
        answers = self._classes(formula, links) if formula.classes else answers
        answers += self._risks(formula.baselines, links[0]) if formula.baselines else []
        given = f"COUNTA(A{ROW}:{letters(len(formula.columns) - 1)}{ROW})" if formula.columns else "1"
        self.answers = [SheetStep(title, f'IF({given}=0,"",IFERROR({one},NA()))') for title, one in answers]

    def _filled(self, name: str, cell: str, label: bool, keys: Sequence[Key | None]) -> str:
        """Only an empty cell. A value that cannot be read still gives no prediction."""
        rows: list[list[Key]] = [[("" if label else "none") if key is None else key] for key in keys]
        (fills,) = self._table(f"In place of a missing {name}", ["by group" if self._group else "value"], rows)
        fill = f"INDEX({fills},{self._group or 0}+1)"
        fill = f'{fill}&""' if label else f"IF(ISNUMBER({fill}),{fill},NA())"
        return self._step(f"filled {name}", f'IF({cell}&""="",{fill},{self._inputs[name]})')

    def _chosen(self, link: Sequence[LinkExpression]) -> str:
        """The sum of the row's own group."""
        sums = [self._sum(one) for one in link]
        if self._group is None:
            return sums[0]
        totals = [self._step(f"sum, group {place + 1}", one) for place, one in enumerate(sums)]
        return f"INDEX({totals[0]}:{totals[-1]},1,{self._group}+1)"

    def _classes(self, formula: ModelExpression, links: Sequence[str]) -> list[tuple[str, str]]:
        # It is an error if any link is, and so then is every chance.
        top = self._step("largest link", f"MAX({links[0]}:{links[-1]})")
        if formula.ordered:
            found = [f"0*{top}+{one}" for one in map(_between, [None, *links], [*links, None])]
        else:
            weights = [self._step("weight", _exp(f"{link}-{top}")) for link in links]
            found = [f"{one}/SUM({weights[0]}:{weights[-1]})" for one in weights]
        titles = [f"probability of {label}" for label in formula.classes]
        chances = list(map(self._step, titles, found))
        (labels,) = self._table("Classes", ["label"], [[label] for label in formula.classes])
        every = f"{chances[0]}:{chances[-1]}"
        return [
            ("predicted label", f"INDEX({labels},MATCH(MAX({every}),{every},0))"),
            *zip(titles, chances, strict=True),
        ]

    def _risks(self, own: BaselineExpression, link: str) -> list[tuple[str, str]]:
        stratum, typed = self._step("stratum", self._chosen(own.codes)), f"{letters(len(self.inputs) - 1)}{ROW}"
        title = "Cumulative hazard at a link of 0: exp(level) (low + rise (time - since))"
        rows = [[place, *row] for place, row in enumerate(own.rows(), 1)]
        places, codes, *columns = self._table(title, ["piece", *PIECE_FIELDS], rows)

        def risk(time: str) -> str:
            found = f"SUMPRODUCT(({codes}={stratum})*({columns[0]}<={time})*({columns[1]}>{time})*{places})"
            piece = self._step("piece of time", found)
            since, _, level, low, rise = (f"INDEX({column},{piece})" for column in columns)
            hazard = self._step("baseline", f"IF({piece}=0,NA(),{low}+{rise}*({time}-{since}))")
            total = self._step("log hazard", f"{link}+IF({hazard}>0,{level}+LN({hazard}),-1E+200)")
            return f"IF({total}<-18,{_exp(total)},1-EXP(-EXP(MIN({total},6))))"

        saved = [(f"risk by {label_of(time)}", risk(_WRITE.number(time))) for time in own.horizons]
        other = risk(self._step("read other horizon", _read(typed, "number")))
        return [*saved, ("risk by other horizon", f'IF(ISBLANK({typed}),"",{other})')]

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
        factors = self._factors
        factors |= {factor: self._factor(factor) for factor in link.factors if factor not in factors}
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


def _exp(power: str) -> str:
    return f"IF({power}<-700,0,EXP(MIN({power},0)))"


def _between(above: str | None, below: str | None) -> str:
    """expit(above) - expit(below), as a product that loses no digits in the tails."""
    ends = [f"({sign}{link})" for sign, link in (("", above), ("-", below)) if link]
    factors = [f"({_exp(end)}/(1+{_exp(f'-ABS({end})')}))" for end in ends]
    return "*".join(factors + [f"(1-{_exp(f'{below}-{above}')})"] * (len(ends) == 2))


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
