"""The part of a script that holds the model. Python and JavaScript differ only in their punctuation."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping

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
from batten.models.export.convert import ModelExpression

_WRITE = Arithmetic()


class Script(ABC):
    """What it writes calls functions that each language's own part defines."""

    indent: str

    def __init__(self) -> None:
        self._tables: dict[Piecewise | Lookup, str] = {}

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def constant(self, name: str, value: str) -> str: ...

    @abstractmethod
    def mapping(self, pairs: Iterable[tuple[str, str]]) -> str: ...

    @abstractmethod
    def function(self, name: str, summands: list[str]) -> str:
        """Of `x`, a mapping from each column to its value."""

    def lines(self, items: Iterable[str], depth: int = 1) -> str:
        return "\n" + "".join(f"{self.indent * depth}{item},\n" for item in items) + self.indent * (depth - 1)

    def definitions(self, formula: ModelExpression) -> list[str]:
        """`COLUMNS` and `link_of`, then the tables that it reads."""
        kinds = {name: "category" if is_label(kind) else kind for name, kind in formula.columns.items()}
        columns = self.mapping((self.text(name), self.text(kind)) for name, kind in kinds.items())
        if formula.group is None:
            links = [self._link("link_of", formula.links[0])]
        else:
            names = [f"link_of_group_{place + 1}" for place in range(len(formula.links))]
            links = [self._link(name, link) for name, link in zip(names, formula.links, strict=True)]
            groups = self._keyed(dict(zip(formula.group.values, names, strict=True)))
            chosen = f"in_group(GROUPS, {self._value(formula.group)}, x)"
            links += [self.constant("GROUPS", groups), self.function("link_of", [chosen])]
        tables = [self.constant(name, self._table(factor)) for factor, name in self._tables.items()]
        return [self.constant("COLUMNS", columns), *links, *tables]

    def _link(self, name: str, link: LinkExpression) -> str:
        products = [_WRITE.product(one.coefficient, list(map(self._factor, one.factors))) for one in link.summands]
        return self.function(name, [_WRITE.number(link.constant), *products])

    def _value(self, factor: ColumnFunction) -> str:
        return f"x.get({self.text(factor.column)})"

    def _factor(self, factor: ColumnFunction) -> str:
        x = self._value(factor)
        if isinstance(factor, Power):
            base = _WRITE.scaled(x, factor.centre, factor.scale)
            return base if factor.power == 1 else f"pow({base}, {factor.power})"
        if isinstance(factor, Hinge):
            knot = _WRITE.number(factor.knot)
            return f"hinge({x} - {knot})" if factor.above else f"hinge({knot} - {x})"
        if isinstance(factor, Transformed):
            return _WRITE.shifted(f"{factor.kind}({x})", factor.centre)
        kind = "level" if isinstance(factor, Lookup) else "curve"
        name = self._tables.setdefault(factor, f"{kind.upper()}_{len(self._tables) + 1}")
        if isinstance(factor, Piecewise) and factor.period is not None:
            x = f"phase({_WRITE.shifted(x, factor.start)}, {_WRITE.number(factor.period)})"
        return f"{kind}({name}, {x})"

    def _keyed(self, values: Mapping[Key, str]) -> str:
        return self.mapping((self.text(key) if isinstance(key, str) else repr(key), one) for key, one in values.items())

    def _table(self, factor: Piecewise | Lookup) -> str:
        if isinstance(factor, Lookup):
            return self._keyed({key: repr(value) for key, value in factor.values.items()})
        pieces = f"[{self.lines(map(repr, factor.pieces.tolist()), depth=2)}]"
        return f"[{self.lines([repr(factor.breaks.tolist()), pieces])}]"
