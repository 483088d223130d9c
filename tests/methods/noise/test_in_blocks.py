"""Noise in a table that is read a block at a time, of which the subsample is only a part."""

import numpy as np
import polars as pl
import pytest
from scipy import special
from support import application, close, codes
from support.importing import imported
from support.noisy import autoregression, hill

from batten.design.frame import subsample

N = 4000
_rng = np.random.default_rng(0)
_x, _who = _rng.uniform(size=N), np.arange(N) // 10
FRAME = pl.DataFrame(
    {
        "x": _x,
        "t": np.arange(N) / N,
        "who": _who,
        "w": _rng.integers(500, 3000, N),
        "fans": hill(_x) + (0.2 + _x) * _rng.normal(size=N),
        "drifts": hill(np.arange(N) / N) + autoregression(_rng, N, 0.6),
        "visits": hill(_x) + _rng.normal(size=N // 10)[_who] + _rng.normal(size=N),
        "clumps": _rng.poisson(np.exp(1 + hill(_x)) * _rng.gamma(3, 1 / 3, N)),
        "votes": 1 * (_rng.uniform(size=N) < special.expit(hill(_x) - 1)),
    }
)


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder, file = tmp_path_factory.mktemp("store"), tmp_path_factory.mktemp("files") / "rows.parquet"
    FRAME.write_parquet(file)
    with application(folder, cache_bytes=0) as api:
        yield api, api.upload(file)["id"], imported(file, folder).stdout.strip()


@pytest.mark.parametrize("kind", [{"kind": "smooth", "k": 15}, {"kind": "natural", "knots": [0.2, 0.4, 0.6, 0.8]}])
@pytest.mark.parametrize(
    ("x", "more"),
    [
        ("x", {"y": "fans"}),
        ("t", {"y": "drifts", "noise": {"subject": "none"}}),
        ("x", {"y": "visits"}),
        ("x", {"y": "clumps", "family": "poisson"}),
        ("x", {"y": "votes", "family": "binomial", "weights": "w"}),
    ],
)
def test_the_answers_are_those_in_memory(both, x, kind, more, monkeypatch):
    """To within the error of noise that was learnt from half of so few rows."""
    api, *ids = both
    monkeypatch.setattr(subsample, "SUBSAMPLE_CELLS", 5 * N)
    body = {"x": [kind | {"column": x}], "at": {x: [0.1, 0.3, 0.5, 0.7, 0.9]}} | more
    want, got = (api.fit("additive", data, **body) for data in ids)
    se = np.array(want["predictions"]["se"])
    assert np.abs(np.subtract(got["predictions"]["link"], want["predictions"]["link"]) / se).max() < 0.25
    assert np.abs(got["predictions"]["se"] / se - 1).max() < 0.1
    assert [(name, bool(part)) for name, part in got["noise"].items()] == [
        (n, bool(p)) for n, p in want["noise"].items()
    ]
    assert (got["noise"]["subject"] or {}).get("count") == (want["noise"]["subject"] or {}).get("count")
    assert (got["rows"], codes(got)) == (want["rows"], codes(want))
    close([got["deviance"]], [want["deviance"]], 3e-3)
    close([got["noise"]["dispersion"]], [want["noise"]["dispersion"]], 0.1)
