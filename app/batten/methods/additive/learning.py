"""From the terms that a request names to those that an additive model fits."""

from collections.abc import Iterator

from batten.data.table import Table
from batten.design.frame.model_frame import Observations
from batten.design.terms.knot_budget import bearable
from batten.design.terms.random_specs import column_to_eliminate
from batten.design.terms.simple_specs import BaseTermSpec, CategorySpec
from batten.design.terms.surface_specs import shared_main_effects
from batten.design.terms.term import Term
from batten.errors import DataError, Notice, quoted
from batten.threads import spread


def _renamed(spec: BaseTermSpec) -> BaseTermSpec:
    return spec.model_copy(update={"name": f"{spec.label} (random)"})


def with_categories(specs: list[BaseTermSpec], table: Table) -> list[BaseTermSpec]:
    """Smooths by a category are centred, so the category itself must be in the model. A random term gives
    way to a fixed one that would have its name."""
    fixed = {spec.label for spec in specs if spec.grouping is None}
    whole = [_renamed(spec) if spec.grouping and not spec.name and spec.label in fixed else spec for spec in specs]
    for by in dict.fromkeys(by for spec in specs if spec.penalised and not spec.grouping for by in spec.coded):
        labelled = by in table.labels or len(table.levels(by)[0]) == 2
        if not any(spec.stands_for(by) and (labelled or spec.coded) for spec in specs):
            taken = any(spec.label == by for spec in specs)
            whole.append(CategorySpec(kind="category", column=by, name=f"{by} levels" if taken else by))
    return whole


def learn_terms(specs: list[BaseTermSpec], frame: Observations) -> tuple[list[BaseTermSpec], list[Term], set[int]]:
    """Also gives the specifications as they were used, and the places of those that had to give up knots."""
    table, beside, rows = frame.subsample().table, [spec.unnamed for spec in specs], frame.rows.used
    noticed: list[list[Notice]] = [[] for _ in specs]
    pairs = zip(specs, noticed, strict=True)
    terms = spread(lambda pair: pair[0].learn(table, pair[1], beside), pairs, size=table.rows)
    reduced = bearable(specs, terms, rows)
    for i, spec in reduced.items():
        terms[i] = spec.learn(table, [], beside)
        knots = " by ".join(str(len(curve.knots)) for curve in terms[i].curves)
        message = f"{rows:,} rows cannot bear more knots, so the k of {quoted(spec.label)} is {knots}."
        noticed[i] = [Notice(code="basis-reduced", message=message)]
    frame.warnings.extend(notice for own in noticed for notice in own)
    frame.warnings.extend(_confounded(specs))
    _require_repeats(terms, frame)
    column = column_to_eliminate(specs, [len(term.names) for term in terms], rows)
    terms = [
        term.randoms[0].without_columns() if column and spec.grouping == column else term
        for spec, term in zip(specs, terms, strict=True)
    ]
    return [reduced.get(i, spec) for i, spec in enumerate(specs)], terms, set(reduced)


def _confounded(specs: list[BaseTermSpec]) -> Iterator[Notice]:
    for i, names in shared_main_effects(specs).items():
        message = (
            f"The surface {quoted(specs[i].label)} holds the main effect of {' and '.join(map(quoted, names))}, as "
            "another term does, so their tests are confounded. Make it a pure interaction: ti() in a formula."
        )
        yield Notice(code="collinear", message=message)


def _require_repeats(terms: list[Term], frame: Observations) -> None:
    """Where the family has no scale, an effect for each row is a model of overdispersion."""
    for one in (one for term in terms for one in term.randoms):
        if frame.family.has_scale and len(one.group.levels) >= frame.rows.used:
            raise DataError(
                f"Each level of {quoted(one.group.column)} has only one row, so its random effects cannot be told "
                "from the noise. Leave the term out."
            )
