import numpy as np
import polars as pl

from batten.data.describe import describe_columns
from batten.data.table import Labels, assemble
from batten.errors import DataError
from batten.server.service.suggestion import suggest
from batten.server.service.suggestion.reading import SuggestionQuery

NAMES = ["id", "subject", "year", "month", "time", "total", "n", "dead", "alive", "y", "pop", "a", "b", "c", "status"]


def column(rng, rows):
    steps = np.arange(rows, dtype=float)
    values = [
        *(steps + 1, steps // 7 + 1, steps % 7, 1990 + steps / 12, 1990 + steps // 12, steps % 12 + 1, 0 * steps + 20),
        *(rng.normal(size=rows), rng.poisson(3, rows) * 1.0, rng.integers(0, 2, rows) * 1.0, rng.uniform(size=rows)),
        rng.lognormal(0, 3, rows) * 10.0 ** rng.choice([-200, 0, 200]),
    ][rng.integers(12)]
    gaps = [steps < 0, steps < 0, rng.uniform(size=rows) < 0.4, steps < 0.49 * rows, steps >= 0, steps > 0]
    values = np.where(gaps[rng.integers(6)], np.nan, values)
    if rng.uniform() < 0.2:
        labels = Labels.of(pl.Series([None if np.isnan(one) else f"L{one:.3g}" for one in values], dtype=pl.String))
        return labels.type, labels
    return "date" if rng.uniform() < 0.1 and np.nanmax(np.abs(values), initial=0) < 1e4 else "number", values


def test_any_table_gets_a_suggestion_or_a_reason_and_no_column_has_two_parts():
    rng, suggested = np.random.default_rng(0), 0
    for rows in [1, 2, 3, 5, 12, 24, 60, 150] * 25 + [13_000] * 4:
        names = rng.choice(NAMES, rng.integers(1, 7), replace=False).tolist()
        table = assemble({name: column(rng, rows) for name in names}, rows)
        for asked in SuggestionQuery(), SuggestionQuery(y=names[0]):
            try:
                found = suggest("data", describe_columns(table, {}), table, asked)
            except DataError:
                continue
            suggested += 1
            for request in (one.request for one in (found, *found.alternatives)):
                terms = request["x"] if isinstance(request["x"], list) else [request["x"]]
                parts = [request.get(key) for key in ("y", "trials", "failures", "weights", "offset", "by", "status")]
                parts += {term if isinstance(term, str) else term["column"] for term in terms}
                assert terms and len(used := list(filter(None, parts))) == len(set(used)), request
    assert suggested > 100
