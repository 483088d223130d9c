"""Folds, and the rules that choose."""

import numpy as np
import pytest
from support import close

from batten.selection.rules import cross_validated

CHOOSERS = {
    "path": {"cv": {"folds": 4}, "select": "cv-min", "stability": {"resamples": 4}},
    "subset": {"cv": {"folds": 4}, "select": "cv-min"},
    "cart": {"cv": {"folds": 4}, "max_size": 6},
    "mart": {"cv": {"folds": 4}, "max_size": 10},
}


def patients(events):
    """Rows tie in every predictor, which leaves only the response to order them by."""
    random = np.random.default_rng(0)
    x = random.integers(3, size=(3, 80))
    sick = np.argsort(np.argsort(-x[0] + x[1] + random.normal(size=80))) < events
    return {"a": x[0], "b": x[1], "c": x[2], "y": np.where(sick, "yes", "no"), "ward": np.arange(80) // 4}


@pytest.mark.parametrize("events", [25, 40])
@pytest.mark.parametrize("method", CHOOSERS)
def test_it_does_not_matter_which_label_is_the_event(api, method, events):
    data, body = patients(events), {"x": ["a", "b", "c"], "y": "y", "family": "binomial", **CHOOSERS[method]}
    first = api.fit(method, data, event="yes", **body)
    for other in (
        api.fit(method, data, event="no", **body),
        api.fit(method, data | {"y": 1 * (data["y"] == "no")}, **body),
    ):
        close(other["cv"]["mean"], first["cv"]["mean"], 1e-7)
        assert other.get("stability") == first.get("stability")
        assert other["chosen"].get("size") == first["chosen"].get("size")
        assert other["chosen"].get("lambda") == pytest.approx(first["chosen"].get("lambda"))


@pytest.mark.parametrize("cv", [{"folds": 4}, {"folds": 4, "group": "ward"}])
def test_nor_does_it_in_a_comparison(api, cv):
    body = {"y": "y", "family": "binomial", "cv": cv, "fits": [{"method": "additive", "request": {"x": ["a", "b"]}}]}
    yes, no = (api.post("compare", data=patients(25), event=event, **body) for event in ("yes", "no"))
    close(*(one["fits"][0]["score"]["held_out"]["folds"] for one in (yes, no)), 1e-9)


def test_the_one_se_rule_takes_the_simplest_within_reach():
    # Two folds of equal weight give a standard error of half their difference: here 0.5, about a lowest mean of 2.
    deviances = np.array([[9.0, 2.6, 2.4, 1.5, 1.5 + 1e-12, np.nan], [9.0, 2.6, 2.4, 2.5, 2.5 - 1e-11, 1.0]])
    found = cross_validated(deviances, np.ones(2))
    assert (found.lowest, found.one_se, found.se[3]) == (3, 2, 0.5)
    backwards = cross_validated(deviances[:, ::-1], np.ones(2), complexity=np.arange(6.0)[::-1])
    assert (backwards.lowest, backwards.one_se) == (2, 3)
