"""A quick part of `benchmarks/noise.py`. The bounds allow for the error of so few draws."""

import numpy as np
import pytest
from support import close
from support.noisy import AT, KINDS, coverage

DRAWS = 16


@pytest.mark.parametrize(
    ("kind", "fit", "textbook"),
    [
        ("A series, ρ = 0.7", "Smoothing spline", 0.7),
        ("ρ = 0.85, with gaps", "Natural, df 6", 0.7),
        ("ρ = 0.85 under independent noise", "Additive", 0.7),
        ("Clumped counts", "Additive", 0.85),
        ("Uneven batches", "Natural, df 6", 0.8),
        ("Survey weights", "Natural, df 6", 0.2),
        ("12 subjects of 20 rows", "Additive", 0.8),
    ],
)
def test_the_default_band_covers_where_the_textbook_s_does_not(api, kind, fit, textbook):
    assert 0.88 <= coverage(api, kind, fit, DRAWS)[0] < 1
    assert coverage(api, kind, fit, DRAWS, noise="plain")[0] < textbook


def test_a_series_with_no_trend_is_seldom_said_to_have_one(api):
    fits = coverage(api, "ρ = 0.7, with no trend", "Additive", DRAWS, features=True)[1]
    assert sum(bool(one["features"]["rising"] or one["features"]["falling"]) for one in fits) <= 2


@pytest.mark.parametrize("kind", ["Clean", "A clean series"])
def test_clean_rows_get_the_plain_curve(api, kind):
    auto, plain = (coverage(api, kind, "Smoothing spline", 20, noise=noise)[1] for noise in ("auto", "plain"))
    same = [(a, b) for a, b in zip(auto, plain, strict=True) if a["predictions"]["mean"] == b["predictions"]["mean"]]
    assert len(same) >= 18
    # The uncertainty of the smoothness widens a band, but only a little.
    ratios = np.array([np.divide(a["predictions"]["se"], b["predictions"]["se"]) for a, b in same])
    assert ratios.min() >= 1 and 1.002 < ratios.mean() < 1.05


def test_an_interval_for_a_new_amount_follows_spread_and_skew(api):
    kind, rng = KINDS["Log-normal amounts"], np.random.default_rng(0)
    fits = coverage(api, "Log-normal amounts", "Smoothing spline", 8, intervals=["prediction"])[1]
    lower, upper = (np.array([one["predictions"]["prediction"][end] for one in fits]) for end in ("lower", "upper"))
    new = kind.truth(AT) * rng.lognormal(-0.18, 0.6, (500, *lower.shape))
    assert lower.min() >= 0
    for tail in new < lower, new > upper:
        close(tail.reshape(-1, 4, len(AT) // 4).mean(axis=(0, 2)), [0.025] * 4, 0.7)
