"""A response that counts events is its shares, weighted by the trials."""

import numpy as np
import pytest
from support import assert_alike, close
from support.term_answers import R, agrees, table

from batten.methods import BY_NAME

GIRLS = table("menarche") | {"w": [1 + i % 3 for i in range(25)]}
COUNTED = {"y": "Menarche", "trials": "Total", "family": "binomial", "noise": "plain"}
SHARES = {"y": "share", "weights": "Total", "family": "binomial", "noise": "plain"}
WITH_SHARES = GIRLS | {"share": np.divide(GIRLS["Menarche"], GIRLS["Total"])}
AT = {"Age": [11, 14]}


def test_it_is_glm_with_two_columns(api):
    fit = api.fit("additive", GIRLS, x=["Age"], at=AT, save_as="girls", **COUNTED)
    agrees(fit, "trials", 1e-7)
    close([fit["aic"]], R["trials"]["aic"], 1e-9)
    agrees(api.fit("additive", GIRLS, x=["Age"], at=AT, weights="w", **COUNTED), "weighted_trials", 1e-7)
    saved = api.get(f"models/{fit['model']['id']}")
    assert saved["event"] is None and [one["name"] for one in saved["inputs"]] == ["Age"]


@pytest.mark.parametrize("method", [name for name in BY_NAME if name != "lars"])
def test_every_method_takes_them(api, method):
    body = {"x": "Age" if "spline" in method else ["Age"], "at": AT}
    got, want = (api.fit(method, WITH_SHARES, **body | how)["predictions"] for how in (COUNTED, SHARES))
    assert_alike(got, want)


def test_groups_comparisons_and_default_predictors_take_them(api):
    got, want = (api.fit("additive/grouped", WITH_SHARES, x=["Age"], by="w", **how) for how in (COUNTED, SHARES))
    for counted, shares in zip(got["groups"], want["groups"], strict=True):
        assert counted["fit"].pop("formula") == "cbind(Menarche, Total - Menarche) ~ Age"
        assert shares["fit"].pop("formula") == "share ~ Age"
    assert_alike(got, want)
    fits = [{"method": "additive", "request": {"x": ["Age"]}}]
    assert_alike(*(api.post("compare", data=WITH_SHARES, fits=fits, **how) for how in (COUNTED, SHARES)))
    assert api.fit("path", table("menarche"), at=AT, **COUNTED)["predictions"]


def test_a_row_with_no_trials_is_dropped(api):
    data = {"Age": [*GIRLS["Age"], 30], "Menarche": [*GIRLS["Menarche"], 0], "Total": [*GIRLS["Total"], 0]}
    fit = api.fit("additive", data, x=["Age"], at=AT, **COUNTED)
    agrees(fit, "trials", 1e-7)
    assert "1 with no trials" in fit["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("events", "trials", "more", "words"),
    [
        ([1, 5, 2], [3, 4, 3], {}, "row 2 has 5 of 4"),
        ([1, 2, -1], [3, 4, 3], {}, "row 3 has -1 of 3"),
        ([1, 2, 1], [3, -4, 3], {}, "Trials cannot be negative"),
        ([0.1, 0.5, 1], [3, 4, 3], {}, "holds proportions"),
        ([0, 0, 0], [3, 4, 3], {}, "nothing to fit"),
        (["a", "b", "a"], [3, 4, 3], {}, "column of counts"),
        ([1, 2, 1], [3, 4, 3], {"family": "poisson"}, "Set 'family' to 'binomial'"),
        ([1, 2, 1], [3, 4, 3], {"event": 1}, "Leave 'event' out"),
    ],
)
def test_what_is_no_count_of_trials_is_refused(api, events, trials, more, words):
    data = {"Age": [1, 2, 3], "Menarche": events, "Total": trials}
    assert words in api.refusal("fits/additive", data=data, x=["Age"], **COUNTED | more)
