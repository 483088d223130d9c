"""Comparisons of Cox models, against the partial likelihood written out."""

import numpy as np
import pytest
from support import close
from support.times import WEIGHED, concordance, follow_up, held_out_deviance, rows_of

LASSO = {"method": "path", "request": {"x": ["x0", "x1"], "lambdas": [0.02]}}
LINE = {"method": "additive", "request": {"x": ["x0"]}}


def test_fits_are_ranked_by_held_out_partial_likelihood_and_have_a_concordance(api):
    data = follow_up(120, 2) | {"fold": np.arange(120) % 3}
    idle = {"method": "additive", "request": {"x": ["x0", "city"]}}
    body = {"data": data | {"city": data["site"]}, "cv": {"column": "fold"}, "noise": "plain", **WEIGHED}
    result, folds = api.post("compare", fits=[LASSO, LINE, idle], **body), [data["fold"] == k for k in range(3)]
    sizes, scores = [data["w"][held].sum() for held in folds], [fit["score"] for fit in result["fits"]]
    close(np.multiply(result["null"]["folds"], sizes), [held_out_deviance(data, f, np.zeros(120)) for f in folds], 1e-9)
    for entry, score in zip([LASSO, LINE, LINE], scores, strict=True):
        own = {"at": data, "noise": "plain", **entry["request"], **WEIGHED}
        fits = [api.fit(entry["method"], rows_of(data, ~held), **own) for held in folds]
        each = [(held, fit["predictions"]["link"] - data["o"]) for held, fit in zip(folds, fits, strict=True)]
        close(np.multiply(score["held_out"]["folds"], sizes), [held_out_deviance(data, *one) for one in each], 1e-7)
        won, pairs = np.array([concordance(rows_of(data, held), eta[held]) for held, eta in each]).T
        mean = won.sum() / pairs.sum()
        se = np.sqrt(np.average((won / pairs - mean) ** 2, weights=pairs) / 2)
        assert (score["concordance"]["mean"], score["concordance"]["se"]) == pytest.approx((mean, se))


def test_a_cox_fit_is_not_ranked_with_another_family(api):
    other = {"method": "additive", "request": {"x": ["x0"], "family": "gamma"}}
    reply = api.send("compare", data=follow_up(30, 2), fits=[LINE, other], **WEIGHED)
    assert reply.status_code == 422 and "cannot be ranked together" in reply.json()["detail"]
