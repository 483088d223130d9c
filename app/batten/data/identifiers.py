"""Whole numbers too long for a double. They are identifiers, and stay text so that two never become one."""

from batten.data.table import Table
from batten.errors import quoted

TOO_LONG = 2**53


def too_long(name: str, way_out: str = "Set its type to number to round them.") -> str:
    """The remark on such a column."""
    return f"Column {quoted(name)} is text, since its whole numbers are too long to hold exactly. {way_out}"


def holds_identifiers(table: Table, name: str) -> bool:
    return table.remarks.get(name, "").startswith(too_long(name, ""))
