"""A table, and `batten import` with pieces so small that it takes several."""

import numpy as np
import polars as pl
import pytest
from scipy import special
from typer.testing import CliRunner

from batten.cli import main
from batten.data.files import pieces

N = 1500
_rng = np.random.default_rng(0)
_a, _b, _c = _rng.uniform(size=(3, N))
_link = np.sin(5 * _a) + _b
FRAME = pl.DataFrame(
    {
        "a": _a,
        "b": 1e9 + _b,
        "c": pl.Series(np.where(np.arange(N) % 97 == 0, np.nan, _c), nan_to_null=True),
        "g": np.where(np.arange(N) > 1400, "late", np.where(_c > 0.5, "high", "low")),
        "day": np.datetime64("2020-01-01") + _rng.integers(0, 900, N),
        "fold": np.arange(N) // 400,
        "w": _rng.integers(0, 4, N),
        "o": _rng.normal(size=N) / 5,
        "y": _link + _rng.normal(size=N) / 3,
        "sick": np.where(_rng.uniform(size=N) < special.expit(_link), "yes", "no"),
        "count": _rng.poisson(np.exp(_link)),
    }
).with_columns(hits=pl.min_horizontal("count", "w"))


def imported(path, folder, *flags):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "PIECE_CELLS", 4000)
        patch.setattr(pieces, "PIECE_BYTES", 60_000)
        return CliRunner().invoke(
            main, ["import", str(path), "--data-dir", str(folder), *flags], catch_exceptions=False
        )
