"""How many classes a request has, for a guess at its cost."""

from batten import limits
from batten.data.table import Table
from batten.design.frame.request import FitRequest


def class_count(request: FitRequest, table: Table) -> int:
    """0 if its response is not one of several classes. It may err high."""
    if not request.family.categorical or request.y not in table.types:
        return 0
    return min(len(table.levels(request.y)[0]), limits.CLASSES)
