"""Random terms, as columns of the design and with their levels eliminated."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support import assert_alike, close, codes, problem
from support.term_answers import R, agrees, table, term

from batten.data.inline import read_inline
from batten.design.frame.model_frame import model_frame
from batten.design.terms import random_specs
from batten.inference.bands import Bands
from batten.methods.additive.model import AdditiveModel
from batten.methods.additive.request import AdditiveRequest
from batten.methods.additive.terms.checks import TermChecks

CHICKS, SEIZURES = table("chicks"), table("epil")
DIET, CHICK, SLOPE = term("category", "Diet"), term("random", "Chick"), term("random", "Chick", slope="Time")
TIME = term("smooth", "Time", k=6)
GROWTH = {"x": [TIME, DIET, CHICK, SLOPE], "y": "weight", "noise": "plain"}
COUNTS = {"x": [term("log", "base"), "trt", term("random", "subject")], "y": "y", "family": "poisson", "noise": "plain"}
AT = {"Time": [3, 10], "Diet": [1, 3]}


@pytest.fixture(params=["dense", "eliminated"])
def route(request, monkeypatch):
    if request.param == "eliminated":
        monkeypatch.setattr(random_specs, "DENSE_COLUMNS", 0)


def test_intercepts_and_slopes_are_mgcvs(api, route):
    fit = api.fit("additive", CHICKS, at=AT | {"Chick": [2, 35]}, **GROWTH)
    agrees(fit, "chicks")
    assert [one["name"] for one in fit["terms"][2:]] == ["Chick", "Chick:Time"]
    np.testing.assert_allclose([one["sd"] for one in fit["terms"][2:]], R["chicks"]["sd"], rtol=1e-5)
    fit = api.fit("additive", SEIZURES, at={"base": [10, 60], "trt": ["placebo"] * 2, "subject": [3, 25]}, **COUNTS)
    agrees(fit, "seizures")
    close([fit["terms"][2]["sd"]], R["seizures"]["sd"], 1e-5)


def test_a_row_with_no_known_level_is_the_populations(api, route):
    fit = api.fit("additive", CHICKS, at=AT, save_as="chicks", intervals=["prediction"], hold={"Diet": 3}, **GROWTH)
    agrees(fit, "population")
    assert fit["held"] == {"Diet": 3}
    for more in {}, {"Chick": [None, 999]}, {"Chick": ["new", "999"]}:
        found = api.post(f"models/{fit['model']['id']}/predict", data=AT | more)
        assert_alike(found["predictions"], fit["predictions"])
        assert "unseen-level" not in codes(found)
    # A new chick brings its own intercept and slope.
    (first, second), own, curve = R["chicks"]["sd"], fit["predictions"], fit["curve"]
    spread = np.sqrt(fit["sigma"] ** 2 + own["se"][1] ** 2 + first**2 + (10 * second) ** 2)
    upper, place = own["mean"][1] + stats.t.ppf(0.975, 578 - fit["df"]) * spread, curve["x"].index(10)
    close([own["prediction"]["upper"][1], curve["prediction"]["upper"][place]], [upper] * 2, 1e-5)


def test_hold_names_a_level(api, route):
    curve = api.fit("additive", CHICKS, hold={"Diet": 3, "Chick": 35}, **GROWTH)["curve"]
    place = curve["x"].index(10)
    close([curve["mean"][place], curve["se"][place]], [R["chicks"]["link"][1], R["chicks"]["se"][1]], 1e-5)
    assert "saw no '999'" in api.refusal("fits/additive", data=CHICKS, hold={"Chick": 999}, **GROWTH)


def test_a_term_between_subjects_has_nlmes_test(api, route):
    fit = api.fit("additive", CHICKS, figures=True, **GROWTH | {"x": ["Time", DIET, CHICK]})
    _, diet, chick = fit["terms"]
    np.testing.assert_allclose([diet["test"]["statistic"], diet["test"]["p_value"]], R["diet"]["test"], rtol=1e-4)
    close([chick["test"]["statistic"]], R["diet"]["ratio"], 1e-6)
    close([one["estimate"] for one in chick["effects"]], R["diet"]["effects"], 1e-5)
    assert chick["level_count"] == fit["figures"]["term:Chick"]["layout"]["meta"]["levels_drawn"] == 50


@pytest.mark.parametrize("order", [1, -1])
def test_a_term_that_another_accounts_for_has_no_p_value(api, order):
    fit = api.fit("additive", CHICKS, **GROWTH | {"x": ["Time", DIET, term("category", "Chick")][::order]})
    tests = {one["name"]: (one["test"]["p_value"], one["drop"]["p_value"]) for one in fit["terms"]}
    assert tests["Diet"] == (None, None) and None not in tests["Time"] + tests["Chick"]
    (message,) = (one["message"] for one in fit["warnings"] if one["code"] == "collinear")
    assert "give 'Chick' the kind 'random'" in message


def test_a_curve_along_the_random_column_is_still_the_populations(api):
    fit = api.fit("additive", CHICKS, **GROWTH | {"x": ["Time", term("random", "Time")]})
    assert [one["name"] for one in fit["terms"]] == ["Time", "Time (random)"]
    x, mean = fit["curve"]["x"], fit["curve"]["mean"]
    close(mean, np.polyval(np.polyfit(x, mean, 1), x), 1e-10)


def test_the_df_of_small_subjects_are_not_taken_for_autocorrelation(api):
    random, level = np.random.default_rng(0), np.arange(2000) % 1000
    x = random.uniform(size=2000)
    data = {"x": x, "id": level, "y": x + random.normal(size=1000)[level] + random.normal(size=2000)}
    assert codes(api.fit("additive", data, x=["x", term("random", "id")], y="y", noise="plain")) == []


def test_levels_that_dwarf_the_noise_are_warned_of(api):
    y = 1e6 * np.sin(CHICKS["Chick"]) + np.random.default_rng(0).normal(size=578) / 10
    assert "at-boundary" in codes(api.fit("additive", CHICKS | {"weight": y}, **GROWTH | {"x": [CHICK]}))


def _comparable(fit):
    """The routes take other steps, check `k` against other columns, and may order equal effects differently."""
    terms = [
        one | {"basis_check": None, "effects": {e["name"]: e for e in one.get("effects", [])}} for one in fit["terms"]
    ]
    return fit | {"iterations": None, "terms": terms}


ASKED = {"at": AT | {"Chick": [2, 35]}, "derivative": 1, "diagnostics": True, "intervals": ["simultaneous"]}


@pytest.mark.parametrize(
    ("data", "body"),
    [
        (CHICKS, GROWTH | ASKED | {"reference": {"Chick": 35, "Time": 1}, "hold": {"Chick": 7}, "weights": "Diet"}),
        (CHICKS, GROWTH | ASKED | {"x": [SLOPE, TIME | {"df": 3}, term("random", "Diet"), CHICK]}),
        (CHICKS, GROWTH | ASKED | {"x": [CHICK, TIME | {"monotone": "decreasing"}]}),
        (CHICKS, GROWTH | ASKED | {"x": ["Time", DIET, CHICK], "stepwise": {}}),
        (SEIZURES, COUNTS | {"x": ["base", term("random", "subject")], "diagnostics": True}),
    ],
)
def test_eliminating_the_levels_changes_nothing(api, monkeypatch, data, body):
    dense = api.fit("additive", data, **body)
    monkeypatch.setattr(random_specs, "DENSE_COLUMNS", 0)
    eliminated = api.fit("additive", data, save_as="eliminated", **body)
    saved = eliminated.pop("model")
    assert_alike(_comparable(eliminated), _comparable(dense), 1e-5)
    if "at" in body:
        assert_alike(
            api.post(f"models/{saved['id']}/predict", data=body["at"])["predictions"], dense["predictions"], 1e-5
        )


def test_a_document_whose_effects_do_not_suit_each_other_is_refused(api, monkeypatch):
    monkeypatch.setattr(random_specs, "DENSE_COLUMNS", 0)
    saved = api.fit("additive", CHICKS, save_as="whole", **GROWTH)["model"]
    document = api.get(f"models/{saved['id']}/export", exact=True)
    assert api.client.post("/api/v1/models", json=document).status_code == 201
    slope = document["equations"][0]["predictor"]["terms"][3]
    for part in slope["levels"], *slope["effects"].values():
        part.pop()
    assert "Export it again" in problem(api.client.post("/api/v1/models", json=document))


def _model(data, **body):
    request = AdditiveRequest.model_validate({"data": ""} | body)
    return AdditiveModel(request.x, model_frame(read_inline(data, "data"), request)), request


def test_an_eliminated_model_can_be_given_other_weights(monkeypatch):
    dense = _model(CHICKS, weights="Diet", **GROWTH)[0]
    monkeypatch.setattr(random_specs, "DENSE_COLUMNS", 0)
    even = _model(CHICKS, **GROWTH)[0]
    given = even.given(replace(even.subsample.likelihood, w=dense.subsample.likelihood.w))
    assert given.eliminated and not dense.eliminated
    bands = Bands(dense.frame.family, 1.0, 500, 0.95)
    got, want = (TermChecks(model, fit := model.fit((0, 1, 2, 3)), bands, model.eta(fit)) for model in (given, dense))
    close(got.eta, want.eta, 1e-8)
    close(got.variances, want.variances, 1e-8)


def test_the_most_levels_have_the_variance_of_anova_in_little_memory():
    """In a balanced layout of one factor, REML's estimates are those of the mean squares."""
    random, levels = np.random.default_rng(0), 50_000
    y = random.normal(0, 2, (levels, 1)) + random.normal(size=(levels, 2))
    data = {"id": np.repeat(np.arange(levels), 2).tolist(), "y": y.ravel().tolist()}
    model, request = _model(data, x=[term("random", "id")], y="y")
    tracemalloc.start()
    fit = model.fit((0,))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    within = y.var(axis=1, ddof=1).mean()
    close(fit.strengths(0), [within / (y.mean(axis=1).var(ddof=1) - within / 2)], 1e-6)
    assert peak < request.memory(model.subsample.table, 2 * levels) < 200e6


@pytest.mark.parametrize(
    ("method", "x", "words"),
    [
        ("additive", term("random", "row"), "only one row"),
        ("additive", term("random", "same"), "several levels"),
        ("additive", term("random", "Chick", slope="Chick"), "another column"),
        ("path", CHICK, "belongs in the method additive"),
    ],
)
def test_what_cannot_be_random_is_refused(api, method, x, words):
    data = CHICKS | {"row": np.arange(578), "same": [1] * 578}
    assert words in api.refusal(f"fits/{method}", data=data, x=["Time", x], y="weight")
