"""One list of classes for all the groups of a model, of which each may have had only some."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate, pairwise

from batten.design.terms.expression import LinkExpression
from batten.errors import BattenError
from batten.families.classes import Classes
from batten.models.equation import SavedModel

# No format but the scripts has an infinity.
_NEVER, _ALWAYS = LinkExpression(-1e300, []), LinkExpression(1e300, [])


def all_classes(model: SavedModel) -> list[str]:
    """In an order that keeps each group's."""
    own = [one.family.levels for one in model.equations if isinstance(one.family, Classes)]
    order = TopologicalSorter[str]()
    for lower, higher in (pair for levels in dict.fromkeys(own) for pair in pairwise(levels)):
        order.add(higher, lower)
    try:
        return list(order.static_order())
    except CycleError:
        raise BattenError("The model's groups have their classes in different orders. Export it as JSON.") from None


def class_links(links: Sequence[LinkExpression], family: Classes, classes: Sequence[str]) -> list[LinkExpression]:
    """A group's links as those of all the `classes`, with no chance of any that it never had."""
    if not family.ordered:
        own = dict(zip(family.levels, links, strict=True))
        return [own.get(level, _NEVER) for level in classes]
    above = [_ALWAYS, *links, _NEVER]
    return [above[passed] for passed in accumulate(int(level in family.levels) for level in classes[:-1])]
