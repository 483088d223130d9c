"""Paths of the partial likelihood, against that likelihood written out."""

import numpy as np
import pytest
from support import DATA, close, codes
from support.paths import chosen, design, slopes
from support.times import WEIGHED, concordance, follow_up, held_out_deviance, partial_likelihood, risk_sets, rows_of


def pulls(data, fit):
    """The standardised coefficients, and the slopes of the log-likelihood / Σw in them; λ × columns."""
    names, x, _, sd = design(data)
    b = slopes(fit, names)
    return b * sd, partial_likelihood(data, b @ x.T)[1] @ (x - x.mean(axis=0)) / sd / data["w"].sum()


@pytest.mark.parametrize(
    ("n", "p", "alpha"),
    [(150, 6, 1), (4000, 4, 0.5), (30, 2000, 1), (30, 300, 0.01), (30, 80, 0)],
    ids=["plain", "tall", "wide", "crowded", "wide ridge"],
)
def test_an_elastic_net_is_optimal_on_data_of_every_shape(api, n, p, alpha):
    data, lam = follow_up(n, p), np.geomspace(0.2, 0.01, 5)[:, None]
    fit = api.fit("path", data, penalty={"kind": "elastic-net", "alpha": alpha}, lambdas=lam[:, 0], df=1, **WEIGHED)
    b, pull = pulls(data, fit)
    rest = pull / lam - (1 - alpha) * b
    assert np.where(b == 0, np.abs(rest) - alpha, np.abs(rest - alpha * np.sign(b))).max() < 1e-7
    assert b[-1].any() and (alpha < 1 or fit["df"] == np.count_nonzero(b, axis=1).tolist())


def test_the_other_penalties_are_optimal(api):
    data, lam = follow_up(120, 4), np.array([[0.03], [0.003]])

    def solved(**body):
        b, pull = pulls(data, api.fit("path", data, lambdas=lam[:, 0], **body, **WEIGHED))
        return b, pull / lam

    b, pull = solved(penalty={"kind": "group-lasso", "groups": [["x0", "x1"]]}, solver="fista")
    close(pull[:, :2], np.sqrt(2) * b[:, :2] / np.linalg.norm(b[:, :2], axis=1, keepdims=True), 1e-7)
    b, pull = solved(penalty={"kind": "lq", "q": 0.5})
    close(pull[b != 0], np.sign(b[b != 0]) / np.sqrt(np.abs(b[b != 0])), 1e-7)
    b, pull = solved(penalty={"kind": "tikhonov", "difference": 1})
    close(pull, b @ (gamma := np.diff(np.eye(4), axis=0)).T @ gamma, 1e-7)
    b, pull = solved(relax=0, signs={"x0": "negative"})
    assert not b[:, 0].any() and b.any() and np.abs(pull[b != 0]).max() < 1e-7


def test_cross_validation_scores_a_fold_by_all_the_rows_less_the_rest(api):
    data = follow_up(90, 3) | {"fold": np.arange(90) % 3}
    (names, x, _, _), body = design(data), {"x": ["x0", "x1", "x2"], "lambdas": [0.02], **WEIGHED}
    fit, folds = api.fit("path", data, cv={"column": "fold"}, **body), [data["fold"] == k for k in range(3)]
    etas = [x @ chosen(api.fit("path", rows_of(data, ~held), **body), names) for held in folds]
    total = sum(held_out_deviance(data, held, eta) for held, eta in zip(folds, etas, strict=True))
    assert fit["cv"]["mean"] == pytest.approx([total / data["w"].sum()], 1e-8)
    pairs = np.sum([concordance(rows_of(data, held), eta[held]) for held, eta in zip(folds, etas, strict=True)], axis=0)
    assert fit["held_out_concordance"] == pytest.approx(pairs[0] / pairs[1])
    assert fit["concordance"] == pytest.approx(np.divide(*concordance(data, x @ chosen(fit, names))))


def test_criteria_and_risks_are_those_of_the_chosen_model(api):
    data = follow_up(100, 3)
    (names, x, _, _), new = design(data), rows_of(data, slice(4))
    fit = api.fit("path", data, lambdas=[0.02], horizons=[6], at=new, noise="plain", **WEIGHED)
    eta, kept = x @ chosen(fit, names), np.count_nonzero(chosen(fit, names))
    log_likelihood, risk = partial_likelihood(data, eta)[0][0], np.exp(eta + data["o"])
    assert fit["bic"] == pytest.approx([-2 * log_likelihood + np.log(data["dead"].sum()) * kept])
    jumps = [(site, share / (rows @ (data["w"] * risk))) for time, site, share, rows in risk_sets(data) if time <= 6]
    hazards = np.array([sum(jump for site, jump in jumps if site == own) for own in new["site"]]) * risk[:4]
    close(fit["predictions"]["risks"][0]["estimate"], 1 - np.exp(-hazards), 1e-9)


def test_the_rows_of_one_person_stay_in_one_fold_and_their_number_is_no_predictor(api):
    data = api.values(api.upload(DATA / "transplants.csv"))
    data["id"] = np.cumsum(np.array(data["start"]) == 0)
    body = {"family": "cox", "y": "stop", "start": "start", "status": "event", "lambdas": [0.01]}
    found, told = (api.fit("path", data, cv={"folds": 3} | own, **body) for own in ({}, {"group": "id"}))
    assert found["noise"]["subject"]["count"] == 103 and codes(found) == ["column-left-out"]
    assert found["cv"] == told["cv"]
    assert api.fit("path", data, **body)["chosen"]["by"] == "bic"


def test_a_column_that_the_strata_fix_and_a_monotone_likelihood_are_named(api):
    data = follow_up(80, 2)
    data |= {"city": 0.1 + data["site"], "spared": (1 - data["dead"]) * (np.arange(80) % 2)}
    fit = api.fit("path", data, lambdas=[0.1], lambda_=0, **WEIGHED)
    assert codes(fit) == ["constant-column", "separation"] and fit["chosen"]["coefficients"]["city"] == 0
    assert "at risk together" in api.send("fits/path", data=data, x=["city"], **WEIGHED).json()["detail"]
