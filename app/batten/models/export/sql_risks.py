"""The risk by a time as SQL, from a row's link and the code of its stratum."""

from batten.models.export.baselines import PIECE_FIELDS, BaselineExpression
from batten.models.export.sql_factors import number

USAGE = [
    "predicted_risk_1 and so on are the chances of the event by predicted_horizon_1 and so on.",
    "For other times, put a number or a column such as r.years in place of one of those horizons below.",
]


def pieces(baselines: BaselineExpression) -> str:
    rows = ",".join(f"\n  ({', '.join(map(number, row))})" for row in baselines.rows())
    return f"WITH batten_baseline ({', '.join(PIECE_FIELDS)}) AS (VALUES{rows}\n)\n"


def log_hazard(time: str) -> str:
    """Cumulative, of the row `p`."""
    hazard = f"b.low + b.rise * ({time} - b.since)"
    return (
        f"p.predicted_link + (\n    SELECT CASE WHEN {hazard} > 0 THEN b.level + LN({hazard}) ELSE -1e200 END\n"
        f"    FROM batten_baseline AS b\n"
        f"    WHERE b.stratum = p.predicted_stratum AND b.since <= {time} AND {time} < b.until\n  )"
    )


def risk(level: str) -> str:
    small = f"WHEN {level} < -700 THEN 0 WHEN {level} < -18 THEN EXP({level})"
    return f"CASE {small} WHEN {level} > 6 THEN 1 ELSE 1 - EXP(-EXP({level})) END"
