"""Identifiers. Whole numbers too long for a double stay text, so that two never become one."""

import re

from batten.data.table import Table
from batten.errors import quoted

TOO_LONG = 2**53
_NAMED = re.compile(r"(?i:(.*[ _.])?id|row[ _.]?(names?|number)|unnamed: 0)|.*[a-z]I[dD]")
_ENDINGS = (*"dDeEsSrR", " 0")


def named_as_identifier(name: str) -> bool:
    """By the names that nothing else has."""
    return len(name) < 100 and bool(_NAMED.fullmatch(name))


def named_as_identifiers(table: Table) -> frozenset[str]:
    """Kept with the table, since a wide one is asked often. Their endings rule out most names, far faster."""
    if (found := vars(table).get("named_as_identifiers")) is None:
        named = [name for name in table.types if name.endswith(_ENDINGS) and named_as_identifier(name)]
        found = vars(table)["named_as_identifiers"] = frozenset(named)
    return found


def too_long(name: str, way_out: str = "Set its type to number to round them.") -> str:
    """The remark on such a column."""
    return f"Column {quoted(name)} is text, since its whole numbers are too long to hold exactly. {way_out}"


def holds_identifiers(table: Table, name: str) -> bool:
    return table.remarks.get(name, "").startswith(too_long(name, ""))
