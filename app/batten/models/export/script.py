"""The part of a script that holds the model. Python and JavaScript differ only in their punctuation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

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
from batten.models.export.baselines import BaselineExpression, StratumPieces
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
        """`COLUMNS`; `link_of`, or `CLASSES` and `LINKS`; any `FILLS` and baselines; then the tables that are read."""
        kinds = {name: "category" if is_label(kind) else kind for name, kind in formula.columns.items()}
        columns = self._keyed({name: self.text(kind) for name, kind in kinds.items()})
        suffixes = [f"_{place + 1}" for place in range(len(formula.links))] if formula.classes else [""]
        pairs = zip(suffixes, formula.links, strict=True)
        links = [part for k, sums in pairs for part in self._grouped(formula, f"link_of{k}", f"GROUPS{k}", sums)]
        if formula.classes:
            lists = {"CLASSES": list(map(self.text, formula.classes)), "LINKS": [f"link_of{one}" for one in suffixes]}
            links += [self.constant.format(name, f"[{self._lines(items)}]") for name, items in lists.items()]
        links += [self.constant.format("FILLS", self._fills(formula))] if formula.fills else []
        links += self._baselines(formula, formula.baselines) if formula.baselines else []
        tables = [self.constant.format(name, self._table(factor)) for factor, name in self._tables.items()]
        return [self.constant.format("COLUMNS", columns), *links, *tables]

    def filling(self, formula: ModelExpression, row: str) -> str:
        """The call that fills the holes of `x`."""
        return f"fill(x, {row}, FILLS{f'.get({self._value(formula.group)})' if formula.group else ''})"

    def _grouped(self, formula: ModelExpression, name: str, table: str, sums: Sequence[LinkExpression]) -> list[str]:
        if formula.group is None:
            return [self._link(name, sums[0])]
        links = [self._link(f"{name}_group_{place + 1}", one) for place, one in enumerate(sums)]
        groups = self._keyed({key: f"{name}_group_{place + 1}" for key, place in formula.places.items()})
        chosen = f"in_group({table}, {self._value(formula.group)}, x)"
        return [*links, self.constant.format(table, groups), self._sum(name, [chosen])]

    def _baselines(self, formula: ModelExpression, own: BaselineExpression) -> list[str]:
        def stratum(one: StratumPieces) -> str:
            pieces = np.column_stack([one.since, np.ones(len(one.since)), one.rise, one.low]).tolist()
            return f"[{one.level!r}, {one.end!r}, [{one.since[1:].tolist()!r}, [{self._lines(map(repr, pieces), 2)}]]]"

        table = self.constant.format("BASELINES", self._keyed({one.code: stratum(one) for one in own.strata}))
        return [*self._grouped(formula, "stratum_of", "STRATA", own.codes), table]

    def _fills(self, formula: ModelExpression) -> str:
        def of_group(place: int, depth: int) -> str:
            own = ((name, keys[place]) for name, keys in formula.fills.items())
            return self._keyed({name: self._key(key) for name, key in own if key is not None}, depth)

        if formula.group is None:
            return of_group(0, 1)
        return self._keyed({key: of_group(place, 2) for key, place in formula.places.items()})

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

    def _key(self, key: Key) -> str:
        return self.text(key) if isinstance(key, str) else repr(key)

    def _keyed(self, values: Mapping[Key, str], depth: int = 1) -> str:
        return self.mapping.format(self._lines(map(self.entry.format, map(self._key, values), values.values()), depth))

    def _table(self, factor: Piecewise | Lookup) -> str:
        if isinstance(factor, Lookup):
            return self._keyed({key: repr(value) for key, value in factor.values.items()})
        pieces = f"[{self._lines(map(repr, factor.pieces.tolist()), depth=2)}]"
        return f"[{self._lines([repr(factor.breaks.tolist()), pieces])}]"
