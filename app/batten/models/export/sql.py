"""A model as one SELECT over the table `new_rows`."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from batten.data.table import SECONDS_A_DAY, ColumnType
from batten.design.terms.expression import Key, LinkExpression, is_label
from batten.errors import BattenError, listed
from batten.models.export import limits, sql_risks
from batten.models.export.baselines import BaselineExpression
from batten.models.export.header import header
from batten.models.export.model_expression import ModelExpression
from batten.models.export.sql_classes import chances, likeliest
from batten.models.export.sql_factors import FAN, WRITE, expression, literal, number, refuse_nul

_MEAN = "It gives predicted_mean, predicted_link and the columns of a table or view named new_rows."
_CLASSES = (
    "It gives predicted_label, the likeliest class; predicted_probability_1 and so on, for the classes above;\n"
    "the links; and the columns of a table or view named new_rows."
)
_MISSING = "A missing value or an unseen level gives NULL."
_SQLITE = "For SQLite 3.35 or later, with its math functions. Dates are ISO 8601 text, in UTC unless it says otherwise."
_POSTGRESQL = "For PostgreSQL or DuckDB. Dates are date, timestamp (taken as UTC) or timestamptz columns."
_IDENTIFIER_BYTES = 63


def write(formula: ModelExpression, sqlite: bool) -> str:
    limits.require(len(formula.columns), limits.SQL_COLUMNS, "columns in SQL")
    usage = [_SQLITE if sqlite else _POSTGRESQL, *(_CLASSES if formula.classes else _MEAN).splitlines(), _MISSING]
    usage += [*(sql_risks.USAGE if formula.baselines else ()), *formula.notes, *_check_names(formula.columns, sqlite)]
    comments = "".join(f"-- {line}\n" for line in header(formula, usage))
    if formula.classes:
        return comments + _classes(formula, sqlite)
    link = {"predicted_link": _link(formula, formula.links[0], sqlite)}
    mean = formula.model.family.link.code["sql"].format("p.predicted_link")
    if formula.baselines:
        return comments + _risks(formula, formula.baselines, link, mean, sqlite)
    rows = _subquery(link, "new_rows AS r", "r", sqlite)
    return f"{comments}SELECT {mean} AS predicted_mean, p.*\nFROM {rows} AS p;\n"


def _subquery(columns: Mapping[str, str], source: str, alias: str, sqlite: bool) -> str:
    """The OFFSET keeps a planner from copying its expressions into each place that uses them. They come first because,
    of two columns with one name, SQLite takes the first."""
    named = ",\n  ".join(f"{value} AS {name}" for name, value in columns.items())
    return f"(\n  SELECT {named}, {alias}.*\n  FROM {source}\n  {'LIMIT -1 ' if sqlite else ''}OFFSET 0\n)"


def _classes(formula: ModelExpression, sqlite: bool) -> str:
    links = {f"predicted_link_{k}": _link(formula, one, sqlite) for k, one in enumerate(formula.links, 1)}
    found = chances([f"p.{name}" for name in links], formula.ordered, sqlite)
    named = {f"predicted_probability_{k}": one for k, one in enumerate(found, 1)}
    inner = _subquery(named, f"{_subquery(links, 'new_rows AS r', 'r', sqlite)} AS p", "p", sqlite)
    label = likeliest([f"q.{name}" for name in named], formula.classes, sqlite)
    return f"SELECT {label} AS predicted_label, q.*\nFROM {inner} AS q;\n"


def _risks(formula: ModelExpression, own: BaselineExpression, link: dict[str, str], mean: str, sqlite: bool) -> str:
    times = {f"predicted_horizon_{k}": number(time) for k, time in enumerate(own.horizons, 1)}
    first = times | link | {"predicted_stratum": _link(formula, own.codes, sqlite)}
    levels = {name.replace("horizon", "log_hazard"): sql_risks.log_hazard(f"p.{name}") for name in times}
    rows = f"{_subquery(first, 'new_rows AS r', 'r', sqlite)} AS p"
    rows = f"{_subquery(levels, rows, 'p', sqlite)} AS p" if levels else rows
    risks = (f"\n  {sql_risks.risk(f'p.{name}')} AS predicted_risk_{k}," for k, name in enumerate(levels, 1))
    return f"{sql_risks.pieces(own)}SELECT {mean} AS predicted_mean,{''.join(risks)}\n  p.*\nFROM {rows};\n"


def _alike(names: Iterable[str], identity: Callable[[bytes], bytes]) -> list[str]:
    seen: dict[bytes, str] = {}
    for name in names:
        if (first := seen.setdefault(identity(name.encode()), name)) != name:
            return [first, name]
    return []


def _check_names(names: Iterable[str], sqlite: bool) -> list[str]:
    """Refuses two names that the database would read as one column. Gives a line for the header if DuckDB would."""
    by_case = _alike(names, bytes.lower)
    if pair := by_case if sqlite else _alike(names, lambda name: _clipped(name).encode()):
        cause = "SQLite ignores letter case" if sqlite else f"PostgreSQL keeps {_IDENTIFIER_BYTES} bytes of a name"
        raise BattenError(f"{cause}, so it cannot tell the columns {listed(pair)} apart. Rename one and fit again.")
    return ["Not for DuckDB after all: it cannot tell apart columns that differ only in case."] if by_case else []


def _clipped(name: bytes) -> str:
    return name[:_IDENTIFIER_BYTES].decode(errors="ignore")


def _link(formula: ModelExpression, link: Sequence[LinkExpression], sqlite: bool) -> str:
    """A subquery, so that the names which it gives the inputs neither meet the table's nor reach the result."""
    used = {formula.model.by, *(factor.column for one in link for factor in one.factors)}
    names = {column: f"x{place + 1}" for place, column in enumerate(formula.columns) if column in used}
    values = {column: f"v.{name}" for column, name in names.items()}
    sums = [_sum(one, values, sqlite) for one in link]
    total = sums[0]
    if (group := formula.group) is not None:
        cases = (f"\n    WHEN {literal(key, sqlite)} THEN {sums[place]}" for key, place in formula.places.items())
        total = f"CASE {values[group.column]}{''.join(cases)}\n    END"
    total = f"CAST({total} AS DOUBLE PRECISION)"
    if not names:
        return total
    inputs = ",".join(f"\n      {_filled(formula, one, sqlite)} AS {name}" for one, name in names.items())
    fence = "" if sqlite else "\n      OFFSET 0"
    return f"(\n    SELECT {total}\n    FROM (SELECT{inputs}{fence}\n    ) AS v\n  )"


def _sum(link: LinkExpression, values: Mapping[str, str], sqlite: bool) -> str:
    products = [
        WRITE.product(coefficient, [expression(one, values[one.column], len(factors) == 1, sqlite) for one in factors])
        for coefficient, factors in link.summands
    ]
    return _added([number(link.constant), *products])


def _added(parts: Sequence[str]) -> str:
    if len(parts) > FAN:
        return _added([f"({_added(parts[i : i + FAN])})" for i in range(0, len(parts), FAN)])
    return "\n      + ".join(parts)


def _quoted(column: str) -> str:
    """Without its table's alias, SQLite would take the name of an absent column for a string."""
    return 'r."' + refuse_nul(column).replace('"', '""') + '"'


def _filled(formula: ModelExpression, column: str, sqlite: bool) -> str:
    """Only what is missing. A value that cannot be read still gives no prediction."""
    value = _input(column, kind := formula.columns[column], sqlite)
    if column not in formula.fills:
        return value
    blanks = "''" if is_label(kind) or sqlite else "'', 'NaN', 'nan'"
    missing = f"COALESCE(CAST({_quoted(column)} AS TEXT), '') IN ({blanks})"
    return f"CASE WHEN {missing} THEN {_fill(formula, formula.fills[column], sqlite)} ELSE {value} END"


def _fill(formula: ModelExpression, keys: Sequence[Key | None], sqlite: bool) -> str:
    fills = ["NULL" if key is None else literal(key, sqlite) for key in keys]
    if (group := formula.group) is None:
        return fills[0]
    cases = (f"WHEN {literal(key, sqlite)} THEN {fills[place]}" for key, place in formula.places.items())
    return f"CASE {_input(group.column, formula.columns[group.column], sqlite)} {' '.join(cases)} END"


def _input(column: str, kind: ColumnType, sqlite: bool) -> str:
    x = _quoted(column)
    if is_label(kind):
        return f"CAST({x} AS TEXT){' COLLATE BINARY' if sqlite else ''}"
    if kind == "number" and sqlite:
        # A cast alone makes 0 of any text.
        return f"CASE WHEN {x} = CAST({x} AS NUMERIC) AND ABS(CAST({x} AS REAL)) <= 1e100 THEN CAST({x} AS REAL) END"
    if kind == "number":
        x = f"CAST({x} AS DOUBLE PRECISION)"
        return f"CASE WHEN ABS({x}) < 1e-150 THEN 0 WHEN ABS({x}) <= 1e100 THEN {x} END"
    seconds = _sqlite_seconds(x) if sqlite else f"CASE WHEN ISFINITE({x}) THEN {_epoch(x)} END"
    return f"{seconds} / {number(SECONDS_A_DAY)}" if kind == "date" else seconds


def _epoch(x: str) -> str:
    return f"CAST(EXTRACT(EPOCH FROM {x}) AS DOUBLE PRECISION)"


def _sqlite_seconds(x: str) -> str:
    """SQLite alone would accept 'now', a bare number and 30 February, and keep only milliseconds."""
    day, rest = f"SUBSTR({x}, 1, 10)", f"SUBSTR({x}, 20)"
    whole = f"STRFTIME('%s', SUBSTR({x}, 1, 19) || LTRIM({rest}, '.0123456789'))"
    fraction = f"CASE WHEN {rest} LIKE '.%' THEN CAST({rest} AS REAL) ELSE 0 END"
    return f"CASE WHEN DATE({day}, '+0 days') = {day} THEN CAST({whole} AS REAL) + {fraction} END"
