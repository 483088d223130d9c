"""From a formula's products to the terms of a request, with categories coded as R codes them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import Any, cast

from batten.data.table import Table
from batten.design.formula.algebra import Operand, Products, without
from batten.design.formula.syntax import written_name
from batten.design.terms.simple_specs import TransformSpec
from batten.design.terms.specs import InteractionSpec, TermSpec, as_spec
from batten.errors import ColumnError, quoted

# The span of these is R's only together with a constant.
_SHIFTED = "polynomial", "taylor", "natural", "bspline", "truncated-power", "piecewise", "periodic"


def coded_terms(products: Products, table: Table, text: str) -> list[TermSpec]:
    """Main effects come first. A category has all its levels in a product unless an earlier term holds the rest."""
    earlier, terms, ordered = set[frozenset[Hashable]](), list[TermSpec](), sorted(products, key=len)
    for key in ordered:
        for one in products[key]:
            _require_usable(one, products, table)
        if len(members := products[key]) == 1:
            terms.append(members[0].spec)
        else:
            _require_margins(key, products)
            full = [one for one in members if _is_category(one, table) and without(key, one) not in earlier]
            terms.append(_interaction(members, [as_spec(one.spec).inputs[0] for one in full]))
        earlier.update(frozenset(part) for size in range(len(key)) for part in combinations(key, size + 1))
    return _named_apart(terms, [products[key] for key in ordered], text)


def _is_category(one: Operand, table: Table) -> bool:
    return one.spec in table.labels if isinstance(one.spec, str) else bool(one.spec.coded)


def _interaction(members: Sequence[Operand], full: list[str]) -> InteractionSpec:
    given: dict[str, Any] = {"kind": "interaction", "terms": [one.spec for one in members]}
    return InteractionSpec(**given | ({"full": full} if full else {}))


def _require_usable(one: Operand, products: Products, table: Table) -> None:
    if isinstance(spec := one.spec, str):
        if one.node.is_dot and table.types[spec] == "text":
            why = table.remarks.get(spec, "Its values hardly repeat.")
            message = (
                f"The dot takes in {quoted(spec)}, which is text. {why} To leave it out, add - {written_name(spec)}."
            )
            raise one.node.fault(message, ColumnError)
        return
    for name in (name for name in spec.inputs if name in table.labels and name not in spec.coded):
        raise one.node.fault(
            table.remarks.get(name, f"{quoted(name)} holds labels, and this needs numbers."), ColumnError
        )
    for by in spec.coded if spec.penalised and not spec.grouping else ():
        alone = (members[0] for members in products.values() if len(members) == 1)
        own = [other for other in alone if as_spec(other.spec).stands_for(by)]
        if not any(_is_category(other, table) or len(table.levels(by)[0]) == 2 for other in own):
            term = written_name(by) if by in table.labels else f"factor({written_name(by)})"
            raise one.node.fault(f"Each level's smooth is centred, so the levels need a term too. Add + {term}.")


def _require_margins(key: frozenset[Hashable], products: Products) -> None:
    for one in products[key]:
        if as_spec(one.spec).penalised:
            raise one.node.fault(
                "A smooth or a random effect cannot be in an interaction. For a curve at each level, write "
                "s(x, by=g) + g; for a surface, te(x, z); or use ns()."
            )
        if as_spec(one.spec).kind in _SHIFTED and not one.raw and without(key, one) not in products:
            raise one.node.fault(
                "Without the rest of this interaction as a term of its own, the fit would depend on where this curve "
                "is 0. Write * in place of :."
            )


def _named_apart(terms: list[TermSpec], members: list[tuple[Operand, ...]], text: str) -> list[TermSpec]:
    """A term has its column's name, and a transform is named as `log(x)`. So are other calls where two would share one,
    or else in full."""
    free = [i for i, term in enumerate(terms) if not (isinstance(term, str) or term.name or term.grouping)]
    for whole in False, True:
        counts = Counter(term if isinstance(term, str) else term.label for term in terms if not _is_random(term))
        transforms = [] if whole else [i for i in free if isinstance(terms[i], TransformSpec)]
        for i in (i for i in free if i in transforms or counts[as_spec(terms[i]).label] > 1):
            name = ":".join(_name(one, text, whole) for one in members[i])
            terms[i] = cast(TermSpec, as_spec(terms[i]).model_copy(update={"name": name}))
    return terms


def _is_random(term: TermSpec) -> bool:
    return not isinstance(term, str) and term.grouping is not None


def _name(one: Operand, text: str, whole: bool) -> str:
    if isinstance(one.spec, str):
        return one.spec
    return text[one.node.start : one.node.end] if whole else f"{one.node.text}({', '.join(one.spec.inputs)})"
