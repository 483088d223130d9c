"""The part of a script that holds the model. Python and JavaScript differ only in their punctuation."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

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
from batten.models.export.arithmetic import Arithmetic
from batten.models.export.model_expression import ModelExpression

_WRITE = Arithmetic()


@dataclass(frozen=True)
class Script:
    """What it writes calls functions that each language's own part defines.

    `text` quotes a string, and the rest are templates. A `function` is of `x`, a mapping from column to value.
    """

    indent: str
    text: Callable[[str], str]
    constant: str
    mapping: str
    entry: str
    function: str
    _tables: dict[Piecewise | Lookup, str] = field(default_factory=dict)

    def definitions(self, formula: ModelExpression) -> list[str]:
        """`COLUMNS` and `link_of`, then the tables that it reads."""
        kinds = {name: "category" if is_label(kind) else kind for name, kind in formula.columns.items()}
        columns = self._keyed({name: self.text(kind) for name, kind in kinds.items()})
        if formula.group is None:
            links = [self._link("link_of", formula.links[0])]
        else:
            names = [f"link_of_group_{place + 1}" for place in range(len(formula.links))]
            links = [self._link(name, link) for name, link in zip(names, formula.links, strict=True)]
            groups = self._keyed(dict(zip(formula.group.values, names, strict=True)))
            chosen = f"in_group(GROUPS, {self._value(formula.group)}, x)"
            links += [self.constant.format("GROUPS", groups), self._sum("link_of", [chosen])]
        tables = [self.constant.format(name, self._table(factor)) for factor, name in self._tables.items()]
        return [self.constant.format("COLUMNS", columns), *links, *tables]

    def _lines(self, items: Iterable[str], depth: int = 1) -> str:
        return "\n" + "".join(f"{self.indent * depth}{item},\n" for item in items) + self.indent * (depth - 1)

    def _sum(self, name: str, summands: list[str]) -> str:
        return self.function.format(name, self._lines(summands, depth=2))

    def _link(self, name: str, link: LinkExpression) -> str:
        products = [_WRITE.product(one.coefficient, list(map(self._factor, one.factors))) for one in link.summands]
        return self._sum(name, [_WRITE.number(link.constant), *products])

    def _value(self, factor: ColumnFunction) -> str:
        return f"x.get({self.text(factor.column)})"

    def _factor(self, factor: ColumnFunction) -> str:
        x = self._value(factor)
        if isinstance(factor, Power):
            return _WRITE.power(x, factor)
        if isinstance(factor, Hinge):
            knot = _WRITE.number(factor.knot)
            return f"hinge({x} - {knot})" if factor.above else f"hinge({knot} - {x})"
        if isinstance(factor, Transformed):
            return _WRITE.shifted(f"{factor.kind}({x})", factor.centre)
        kind = "level" if isinstance(factor, Lookup) else "curve"
        name = self._tables.setdefault(factor, f"{kind.upper()}_{len(self._tables) + 1}")
        if isinstance(factor, Piecewise) and factor.period is not None:
            x = f"phase({_WRITE.shifted(x, factor.start)}, {_WRITE.number(factor.period)})"
        return f"{'effect' if isinstance(factor, Lookup) and factor.optional else kind}({name}, {x})"

    def _keyed(self, values: Mapping[Key, str]) -> str:
        keys = (self.text(key) if isinstance(key, str) else repr(key) for key in values)
        return self.mapping.format(self._lines(map(self.entry.format, keys, values.values())))

    def _table(self, factor: Piecewise | Lookup) -> str:
        if isinstance(factor, Lookup):
            return self._keyed({key: repr(value) for key, value in factor.values.items()})
        pieces = f"[{self._lines(map(repr, factor.pieces.tolist()), depth=2)}]"
        return f"[{self._lines([repr(factor.breaks.tolist()), pieces])}]"
