"""The sizes past which a model is not exported. docs/export.md lists them for users."""

from batten import limits

# The time that SQLite takes to prepare a query grows with the square of its constants.
NUMBERS = {"python": 1_000_000, "javascript": 1_000_000, "sql": 30_000, "xlsx": 200_000}
GROUPS = 1_000
# A stratum's code must be a whole number that every format holds exactly.
STRATA = 10**12
# PostgreSQL allows a query 1,664 columns.
SQL_COLUMNS = 1_500
SHEET_COLUMNS = 2_000
CELL_CHARACTERS = 32_767


def require(count: int, limit: int, what: str) -> None:
    limits.require(count, limit, what, "Export the model as JSON, or fit a smaller one.")
