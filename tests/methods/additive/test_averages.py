"""Averages over the fitted rows, columns that `at` lacks, and the table of ratios."""

import json

import numpy as np
import pytest
from support import DATA, assert_alike, close, codes

from batten.design.terms import random_specs

ANSWERS = json.loads((DATA / "average_answers.json").read_text())
COX = {"y": "rfstime", "status": "status", "family": "cox", "noise": "plain"}
NODES = {"column": "nodes", "kind": "natural", "df": 3}


def ends(found, row=0):
    return [found[name][row] for name in ("mean" if "mean" in found else "estimate", "lower", "upper")]


def assert_as_in_r(found, name, row=0, tolerance=1e-6):
    close(ends(found, row), ANSWERS[name]["mean"], tolerance)
    for part in ("difference", "ratio"):
        close(ends(found[part], row), ANSWERS[name][part], tolerance)


@pytest.fixture
def births(api):
    return api.upload(DATA / "birthwt.csv")["id"]


@pytest.fixture
def tumours(api):
    return api.upload(DATA / "gbsg-untied.csv")["id"]


def test_a_standardised_risk_with_an_interaction(api, births):
    both = {"kind": "interaction", "terms": ["smoke", "age"]}
    x = [{"column": "lwt", "kind": "natural", "df": 2}, "smoke", "age", both, "race"]
    asked = {"hold": "average", "along": "smoke", "reference": {"smoke": 0}, "at": {"smoke": [None, 1]}}
    fit = api.fit("additive", births, x=x, y="low", family="binomial", noise="plain", **asked)
    assert fit["curve"]["x"] == [0, 1] and fit["predictions"]["mean"][0] is None and fit["averaged"] == {"rows": 189}
    for found in fit["curve"], fit["predictions"]:
        assert_as_in_r(found, "logistic", 1)
        close(ends(found["contrast"], 1), ANSWERS["logistic"]["contrast"], 1e-6)


def test_a_standardised_grade(api):
    data = np.genfromtxt(DATA / "birthwt.csv", delimiter=",", names=True)
    data = {"age": data["age"], "smoke": data["smoke"], "visits": np.minimum(data["ftv"], 2)}
    asked = {"hold": "average", "reference": {"age": 20}, "at": {"age": [30]}}
    fit = api.fit("additive", data, x=["smoke", "age"], y="visits", family="ordinal", noise="plain", **asked)
    assert_as_in_r(fit["predictions"]["classes"]["1"], "ordinal", tolerance=1e-5)


def test_standardised_risks_over_strata(api, tumours):
    x = [{"column": "hormon", "kind": "category"}, "age", NODES]
    asked = {"hold": "average", "along": "hormon", "reference": {"hormon": 0}, "horizons": [1500, 1, 9000]}
    fit = api.fit("additive", tumours, x=x, strata="meno", figures=True, **COX, **asked)
    usual, early, late = fit["curve"]["risks"]
    assert_as_in_r(usual, "cox", 1)
    assert ends(early) == [0, 0, 0] and late["estimate"] == [None, None] and "extrapolation" in codes(fit)
    close(ends(fit["curve"], 1), [fit["ratios"][0][name] for name in ("estimate", "lower", "upper")], 1e-9)


def test_a_person_counts_once_however_follow_up_is_cut(api):
    random = np.random.default_rng(0)
    x, z, time = random.integers(0, 2, 80), random.normal(size=80), random.exponential(size=80)
    whole = {"id": np.arange(80), "x": x, "z": z, "from": 0 * z, "to": time * np.exp(-z), "event": x * 0 + 1}
    long = whole["to"] > 0.5
    first = whole | {"to": whole["to"].clip(max=0.5), "event": 1 - long}
    cut = {name: np.append(own, (whole | {"from": 0 * z + 0.5})[name][long]) for name, own in first.items()}
    asked = {"x": ["x", "z"], "y": "to", "start": "from", "status": "event", "family": "cox", "hold": "average"}
    one, two = (
        api.fit("additive", own, noise={"subject": {"column": "id"}}, horizons=[1], **asked) for own in (whole, cut)
    )
    assert two["averaged"] == {"rows": 80} and two["rows"]["used"] > 100
    close(two["curve"]["risks"][0]["estimate"], one["curve"]["risks"][0]["estimate"], 1e-7)
    assert "averaging" in codes(api.fit("additive", cut, noise="plain", **asked))


def test_weights_that_count_rows_and_offsets(api):
    """Each level's rate is its events over its exposure."""
    random = np.random.default_rng(1)
    data = {"g": random.choice(["a", "b"], 40), "o": random.normal(size=40), "y": random.poisson(3, 40)}
    w, asked = random.integers(1, 4, 40), {"x": ["g"], "y": "y", "offset": "o", "family": "poisson", "noise": "plain"}
    fit = api.fit("additive", data | {"w": w}, weights="w", hold="average", **asked)
    rates = [(w * data["y"])[own].sum() / (w * np.exp(data["o"]))[own].sum() for own in (data["g"] == g for g in "ab")]
    close(fit["curve"]["mean"], np.multiply(rates, np.average(np.exp(data["o"]), weights=w)), 1e-8)
    repeated = api.fit("additive", {name: own.repeat(w) for name, own in data.items()}, hold="average", **asked)
    assert_alike(fit["curve"], repeated["curve"], 1e-7)


def test_columns_that_at_lacks_are_held(api, tumours):
    asked = {"x": ["hormon", "age", "nodes"], "strata": "meno", "horizons": [1500], **COX}
    short = api.fit("additive", tumours, at={"age": [50]}, hold={"hormon": 1}, **asked)["predictions"]
    held = short.pop("held")
    assert held == {"hormon": 1, "nodes": 3, "meno": 1}
    at = {"age": [50]} | {name: [value] for name, value in held.items()}
    assert short == api.fit("additive", tumours, at=at, **asked)["predictions"]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"at": {"age": [50], "hormone": [1]}}, "Did you mean 'hormon'?"),
        ({"hold": "average", "features": True}, "no 'features'"),
        ({"hold": "average", "along": "age", "reference": {"hormon": 1}}, "can name only"),
        ({"hold": "average", "along": "meno", "strata": "meno"}, "Strata"),
    ],
)
def test_refusals(api, tumours, asked, words):
    assert words in api.send("fits/additive", data=tumours, x=["hormon", "age"], **COX, **asked).json()["detail"]


def test_ratios_are_coxph_s(api):
    """R: coxph(Surv(rfstime, status) ~ I(age/10) + hormon + I(pgr/100) + factor(grade) + ns(nodes, 3), gbsg)"""
    x = ["age", "hormon", "pgr", {"column": "grade", "kind": "category"}, NODES]
    rows = api.fit("additive", api.upload(DATA / "gbsg.csv")["id"], x=x, **COX)["ratios"]
    compared = [one.get("step") or (one["value"], one["against"]) for one in rows]
    assert compared == [10, (1, 0), 100, ("2", "1"), ("3", "1"), (7, 1)]
    close([one["estimate"] for one in rows], [1.0114702, 0.6873581, 0.805501, 1.8591156, 2.1334216, 2.363153], 1e-6)
    close([one["lower"] for one in rows], [0.8980862, 0.5339758, 0.7246634, 1.1419138, 1.2625432, 1.73905], 1e-6)
    close(rows[1]["p_value"], 0.003614239, 1e-6)


def test_many_random_effects_average_as_few_do(api, monkeypatch):
    x = ["trt", "base", {"kind": "random", "column": "subject"}]
    data, asked = api.upload(DATA / "epil.csv")["id"], {"y": "y", "family": "poisson", "noise": "plain"}
    dense = api.fit("additive", data, x=x, hold="average", along="trt", **asked)["curve"]
    monkeypatch.setattr(random_specs, "DENSE_COLUMNS", 0)
    many = api.fit("additive", data, x=x, hold="average", along="trt", **asked)["curve"]
    close(many["mean"], dense["mean"], 1e-4)
    close(many["se"], dense["se"], 1e-4)
