"""Surfaces and products beside their main effects."""

import json

import numpy as np
import pytest
from support import DATA, close, codes

R = json.loads((DATA / "interaction_answers.json").read_text(encoding="utf-8"))
YEARS, HITS = ({"kind": "smooth", "column": name, "k": 6} for name in ("Years", "Hits"))
TENSOR = {"kind": "tensor", "columns": ["Years", "Hits"]}


@pytest.fixture
def fit(api):
    data = api.upload(DATA / "hitters.csv")["id"]
    return lambda **asked: api.fit("additive", data, noise="plain", **asked)


@pytest.mark.parametrize(
    ("model", "x", "held"),
    [
        ("pure", [YEARS, HITS, TENSOR | {"k": [5, 4]}], []),
        ("one", [YEARS, TENSOR], ["Hits"]),
        ("lines", ["Years", "Hits", TENSOR], []),
    ],
)
def test_a_surface_leaves_main_effects_to_their_own_terms_as_ti_does(fit, model, x, held):
    want, plain = R["surfaces"][model], fit(y="log(Salary)", x=x, at=R["at"])
    written = (fit(formula=text, at=R["at"]) for text in (f"log(Salary) ~ {want['formula']}", plain["formula"]))
    for got in plain, *written:
        smooths = got["terms"][-len(want["edf"]) :]
        assert smooths[-1]["main_effects"] == held and "collinear" not in codes(got)
        close(got["predictions"]["mean"], want["fitted"], 1e-5)
        close([one["df"] for one in smooths], want["edf"], 1e-4)
        # mgcv computes these tails to an absolute 2e-5.
        np.testing.assert_allclose([one["test"]["p_value"] for one in smooths], want["p_value"], rtol=2e-3, atol=2e-5)


def test_te_keeps_its_main_effects_and_says_what_that_costs(fit):
    got = fit(formula="Salary ~ s(Years, k=6) + te(Years, Hits)")
    assert got["terms"][1]["main_effects"] == ["Years", "Hits"] and got["formula"].endswith("te(Years, Hits)")
    assert any("main effect of 'Years'" in one["message"] for one in got["warnings"])


def test_a_pure_interaction_of_one_df_is_the_product_and_keeps_its_main_effects_in(fit):
    bilinear = fit(y="Salary", x=["Years", "Hits", TENSOR | {"df": 1}], stepwise={})
    close(bilinear["deviance"], fit(formula="Salary ~ Years * Hits")["deviance"], 1e-6)
    assert [one["term"] for one in bilinear["stepwise"]["steps"][0]["options"]] == ["Years:Hits"]


@pytest.mark.parametrize("want", R["products"], ids=lambda want: want["formula"])
def test_coefficients_beside_an_interaction_go_with_the_intercept_as_in_lm(fit, want):
    got = fit(formula=f"Salary ~ {want['formula']}")
    listed = [got["intercept"], *(one for term in got["terms"] for one in term["coefficients"])]
    for part in "estimate", "se":
        np.testing.assert_allclose([one[part] for one in listed], want[part], rtol=1e-7)


def test_cuts_and_slopes_beside_an_interaction_give_the_fitted_chances(api):
    x, z, noise = np.random.default_rng(0).normal([[3], [5], [0]], size=(3, 200))
    data = {"x": x, "z": z, "y": np.digitize((x - 3) * (z - 4) + 2 * noise, [-1, 1])}
    got = api.fit("additive", data, formula="y ~ x * z", family="ordinal", at={"x": [2], "z": [6]})
    link = np.dot([term["coefficients"][0]["estimate"] for term in got["terms"]], [2, 6, 12])
    lowest = got["predictions"]["classes"]["0"]["mean"][0]
    close(got["cuts"][0]["estimate"] - link, np.log(lowest / (1 - lowest)), 1e-8)
