"""Smooths that repeat."""

import numpy as np
from support import close, codes
from support.term_answers import agrees, table, term

AIR = table("airquality")
AIR["Half"] = ["early" if month < 7 else "late" for month in AIR["Month"]]
DAY = term("smooth", "Day", k=8, period=31)
BODY = {"y": "Temp", "noise": "plain"}


def test_it_is_mgcvs_in_any_period(api):
    at = {"Day": [4, 31.5 - 62, 4 + 31], "Half": ["early", "late", "late"]}
    later = AIR | {"Day": np.array(AIR["Day"]) + 31 * (np.array(AIR["Month"]) - 5)}
    for data in AIR, later:
        agrees(fit := api.fit("additive", data, x=[DAY], at=at, **BODY), "cyclic")
        assert fit["terms"][0]["nonlinear"] is None
        agrees(fit := api.fit("additive", data, x=[DAY | {"by": "Half"}], at=at, **BODY), "cyclic_by", 1e-4)
        assert "extrapolation" not in codes(fit)


def test_a_given_df_holds_and_the_slope_crosses_the_seam(api):
    at = {"Day": [32 - 1e-4, 32, 32 + 1e-4]}
    fit = api.fit("additive", AIR, x=[DAY | {"df": 3.5}], at=at, derivative=1, save_as="days", **BODY)
    close([fit["terms"][0]["df"]], [3.5], 1e-7)
    mean, slope = fit["predictions"]["mean"], fit["predictions"]["derivative"]["estimate"]
    close([slope[1]], [(mean[2] - mean[0]) / 2e-4], 1e-6)
    assert api.post(f"models/{fit['model']['id']}/predict", data=at)["predictions"] == fit["predictions"]


def test_many_rows_give_the_fit_of_their_means(api):
    """So many are held compactly."""
    x = np.tile(np.arange(24.0), 100) + 24 * np.repeat(np.arange(100), 24)
    y = np.sin(x * np.pi / 12) + np.random.default_rng(0).normal(size=2400)
    body = {"x": [term("smooth", "x", k=6, period=24, df=3)], "y": "y", "at": {"x": [0.5, 23.5]}, "noise": "plain"}
    whole = api.fit("additive", {"x": x, "y": y}, **body)
    means = api.fit("additive", {"x": x[:24], "y": y.reshape(100, 24).mean(axis=0)}, **body)
    close(whole["predictions"]["mean"], means["predictions"]["mean"], 1e-7)


def test_what_cannot_repeat_is_refused(api):
    for change, words in ({"monotone": "increasing"}, "cannot be 'monotone'"), ({"period": 1}, "same place"):
        assert words in api.refusal("fits/additive", data=AIR, x=[DAY | change], **BODY)
