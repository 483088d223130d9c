"""A formula as the plain fields of a request."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from batten import limits
from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.data.where import Clause, filtered
from batten.design.formula.algebra import TermAlgebra
from batten.design.formula.calls import Fields
from batten.design.formula.coding import coded_terms
from batten.design.formula.response import response_fields, usual_event
from batten.design.formula.syntax import Phrase, sides
from batten.design.frame.transformed import source_of_response
from batten.design.terms.specs import TermSpec, as_spec, columns_of
from batten.design.terms.surface_specs import TensorSpec, shared_main_effects
from batten.errors import BattenError, listed

_ROLES = "y", "status", "start", "origin", "strata", "trials", "failures", "offset", "weights", "by"
_WHERE = TypeAdapter(list[Clause])


def read_formula(text: str, table: Table | None, taken: Collection[str] = (), where: Sequence[Clause] = ()) -> Fields:
    """A dot stands for the columns that have no other part, here or among those `taken`.

    With no table it finds the mistakes that it can, and `x` is a stand-in."""
    left, right = sides(text)
    fields, first = response_fields(left, table), TermAlgebra(None, [])
    first.terms(right)
    if table is None:
        return fields | first.fields | {"x": [""]}
    y = source_of_response(fields["y"], table)
    used = {y, *taken, *columns_with_roles(fields | first.fields)}
    others = [name for name in table.types if name not in used]
    terms = _terms(right, TermAlgebra(table, others), y, text)
    if any(getattr(one, "period", None) for one in terms) and not isinstance(table, BlockTable):
        # A cycle of no given length spans the rows that are fitted.
        needed = [name for name in (*used, *chain(*map(columns_of, terms))) if name in table.types]
        rows = filtered(table, where)
        rows = rows.take(np.flatnonzero(~rows.missing(needed)))
        terms = _terms(right, TermAlgebra(rows, others), y, text) if rows.rows > 1 else terms
    event = usual_event(fields["status"], table) if "status" in fields else {}
    x = _as_fields(terms)
    return event | fields | first.fields | {"x": x}


def _as_fields(terms: list[TermSpec]) -> list[Any]:
    """A te() need not name its main effects unless another term has one too."""
    x: list[Any] = [one if isinstance(one, str) else one.model_dump(exclude_unset=True) for one in terms]
    if whole := [i for i, one in enumerate(terms) if isinstance(one, TensorSpec) and len(one.mains) == 2]:
        for i in set(whole).difference(shared_main_effects(list(map(as_spec, terms)))):
            del x[i]["main_effects"]
    return x


def _terms(right: Phrase, expansion: TermAlgebra, y: str, text: str) -> list[TermSpec]:
    assert expansion.table is not None
    if not (products := expansion.terms(right)):
        raise right.fault("No term is left, and a model needs at least one.")
    if sum(len(key) > 1 for key in products) > limits.DESIGN_RANK:
        raise right.fault(f"It multiplies out to more than {limits.DESIGN_RANK:,} interactions. Cross fewer columns.")
    for one in (one for members in products.values() for one in members if y in columns_of(one.spec)):
        raise one.node.fault("The response cannot also be a term. Leave it out.")
    return coded_terms(products, expansion.table, text)


def columns_with_roles(fields: Fields) -> Iterator[str]:
    for value in map(fields.get, _ROLES):
        yield from (name for name in (value if isinstance(value, list) else [value]) if isinstance(name, str))


def with_formula_read(body: Fields, table: Table | None, taken: Collection[str] = ()) -> Fields:
    """The fields of a request, with those that its formula stands for in place of it."""
    given: dict[str, Any] = {name: value for name, value in body.items() if value is not None and name != "formula"}
    if twice := [name for name in ("y", "x", "offset", "log_offset") if given.get(name, False) is not False]:
        raise BattenError(f"'formula' stands in for {listed(twice)}. Give one or the other.")
    stated = read_formula(body["formula"], None)
    given.pop("log_offset", None)
    for name in (name for name in stated if name in given and str(given[name]) != str(stated[name])):
        raise BattenError(f"The formula says that '{name}' is {listed([str(stated[name])])}. Leave '{name}' out.")
    where = _WHERE.validate_python(given.get("where", [])) if table is not None else []
    own = stated if table is None else read_formula(body["formula"], table, {*taken, *columns_with_roles(given)}, where)
    rest = {name: value for name, value in body.items() if name != "formula" and (name in given or name not in own)}
    return own | rest
