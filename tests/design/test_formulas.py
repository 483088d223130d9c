import json
import random

import numpy as np
import pytest
from pydantic import TypeAdapter
from support import DATA, close
from support.exports import agree, product, python, save, sqlite, term

from batten.data.inline import read_inline
from batten.design.formula.reading import read_formula
from batten.design.formula.writing import written_formula
from batten.design.terms.specs import TermSpec, as_spec
from batten.errors import BattenError
from batten.methods.additive.request import AdditiveRequest

ANSWERS = json.loads((DATA / "formula_answers.json").read_text())
SMALL = {"y": [1, 2, 4], "x": [1, 3, 2], "z": [2, 1, 5], "g": ["a", "b", "a"], "😀": [0, 1, 2]}


@pytest.fixture(scope="module")
def ids(api):
    return {name: api.upload(DATA / name)["id"] for name in {case["data"] for case in ANSWERS}}


@pytest.mark.parametrize("case", ANSWERS, ids=lambda case: case["formula"])
def test_a_formula_means_what_it_does_in_r(api, ids, case):
    family = {"family": "poisson"} if case["family"] == "poisson" else {}
    fit = api.fit("additive", ids[case["data"]], formula=case["formula"], noise="plain", **family)
    for name in case.keys() & {"deviance", "log_likelihood"}:
        close(fit[name], case[name], 1e-8)
    # R has another basis for ns, and leaves out the last cell of a table and not the first.
    if "intercept" in case and "ns(" not in case["formula"] and "):factor(race)" not in case["formula"]:
        np.testing.assert_allclose([fit["intercept"]["estimate"], fit["intercept"]["se"]], case["intercept"], 1e-4)
    assert "collinear" not in [warning["code"] for warning in fit["warnings"]]


@pytest.mark.parametrize(
    ("formula", "marked", "advice"),
    [
        ("y ~ `😀` + s(xx)", "xx", "Did you mean 'x'"),
        ("y ~ x + system('ls')", "system", "ns, bs, poly"),
        ("y ~ g - 1", "1", "intercept"),
        ("y ~ 0 + g", "0", "intercept"),
        ("y ~ x^2", "x^2", "poly"),
        ("log(y + 1) ~ x", "log(y + 1)", "as a column"),
        ("y ~ x + (x | g)", "|", "||"),
        ("y ~ s(x, by=g)", "s(x, by=g)", "+ g"),
        ("y ~ s(x, by=z)", "z", "factor(z)"),
        ("y ~ s(x, bs='tp')", "'tp'", "cr"),
        ("y ~ s(x, sp=1)", "sp", "'k'"),
        ("y ~ poly(x, 2):g", "poly(x, 2)", "*"),
        ("y ~ x:offset(z)", "offset(z)", "+"),
        ("y ~ ns(x, 2", "(", "never closed"),
        pytest.param("y ~ " + "(" * 5000, "(", "nested", id="deep"),
        pytest.param("y ~ " + "+".join([".^4"] * 2400), ".^4", "too many", id="wide"),
    ],
)
def test_a_mistake_is_pointed_at(api, formula, marked, advice):
    reply = api.send("fits/additive", data=SMALL, formula=formula)
    place, detail = reply.json()["place"], reply.json()["detail"]
    assert reply.status_code == 422 and formula[place["start"] : place["end"]] == marked
    assert advice in detail and f"character {place['start'] + 1:,}:" in detail


def test_a_formula_stands_for_plain_fields(api):
    assert api.post("formula", data=SMALL, formula="Surv(z, y, g == 'a') ~ . + strata(`😀`)") == {
        "y": "y", "x": ["x"], "family": "cox", "status": "g", "event": "a", "start": "z", "strata": ["😀"],
    }  # fmt: skip
    assert "stands in for 'y'" in api.refusal("fits/path", data=SMALL, formula="y ~ x", y="y")
    assert "'family'" in api.refusal("fits/path", data=SMALL, formula="cbind(y, z) ~ x", family="poisson")


def test_the_fits_of_a_comparison_share_a_response(api, ids):
    def body(*requests, **more):
        fits = [{"method": "additive", "request": request} for request in requests]
        return {"data": ids["birthwt.csv"], "fits": fits, "cv": {"folds": 2}, "noise": "plain", **more}

    written = api.post(
        "compare", **body({"formula": "bwt ~ lwt + offset(age)"}, {}, formula="bwt ~ race + offset(age)")
    )
    plain = api.post("compare", **body({"x": "lwt"}, {"x": ["race"]}, y="bwt", offset="age"))
    assert written["null"] == plain["null"] and written["best"] == plain["best"]
    for other in "age ~ lwt", "bwt ~ lwt + offset(age)":
        assert "share one" in api.refusal("compare", **body({"formula": "bwt ~ lwt"}, {"formula": other}))


def test_a_saved_request_gives_the_model_again(api, ids):
    for formula, family in ("cbind(ptl, age) ~ race:lwt", "binomial"), ("ftv ~ age + offset(log(lwt))", "poisson"):
        fit = api.fit("additive", ids["birthwt.csv"], formula=formula, family=family, noise="plain", save_as="formula")
        again = api.fit("additive", ids["birthwt.csv"], **api.get(f"models/{fit['model']['id']}")["request"])
        assert (again["deviance"], again["formula"]) == (fit["deviance"], formula)


def test_the_log_of_an_offset_reaches_new_rows_and_exports(api):
    body = {"x": [product("g", term("category", "code")) | {"full": ["g", "code"]}], "y": "count", "family": "poisson"}
    at = {"g": ["a"] * 3, "code": [1] * 3, "dose": [1, 3, 0]}
    model = save(api, "additive", body | {"offset": "dose", "log_offset": True, "noise": "plain"}, at=at)
    close(model.want[1, 0], 3 * model.want[0, 0], 1e-12)
    assert np.isnan(model.want[2]).all()
    close(api.post(f"models/{model.id}/predict", data=at)["predictions"]["mean"][:2], model.want[:2, 0], 1e-9)
    for run in python, sqlite:
        agree(run(model, at), model.want)


def test_x_is_one_term_or_a_list(api, ids):
    data = ids["birthwt.csv"]
    fits = [
        api.fit(*how, y="bwt", x=x) for *how, x in [("additive", data, "lwt"), ("regression-spline", data, ["lwt"])]
    ]
    close(fits[0]["intercept"]["estimate"], fits[1]["intercept"], 1e-12)
    assert "one term" in api.refusal("fits/smoothing-spline", data=data, y="bwt", x=["lwt", "age"])
    assert "'random'" in api.refusal("fits/additive", data=data, y="bwt", x={"kind": "smoth"})


def test_what_is_written_is_read_back():
    rng, specs = random.Random(0), TypeAdapter(list[TermSpec])
    for _ in range(40):
        names = set(rng.sample([".", "TRUE", "s", "1", "c", "_a", ".5"], 3))
        while len(names) < 17:
            names.add("".join(rng.choices("ab.1 `\\\"'~+()|\né😀", k=rng.randint(1, 4))))
        y, offset, g, h, *n = rng.sample(sorted(names), 17)
        table = read_inline({name: [1, 2, 3] for name in (y, offset, *n)} | {g: list("uvu"), h: list("uvu")}, "data")
        x = [
            term("smooth", n[0], k=7, by=g, monotone="increasing"),
            term("smooth", n[1], period=rng.random(), df=2.5, name=f"{n[2]}!"),
            term("natural", n[3], knots=[-1.5, 1e-9], boundary=[-2, 1e22]),
            term("natural", n[4], preset="rcs-4"),
            term("piecewise", n[5], df=4, degree=1, continuity=-1),
            term("periodic", n[6], df=3, period=12),
            term("bspline", n[7], knots=[]),
            {"kind": "tensor", "columns": n[8:10], "k": [4, 6]},
            term("random", h, slope=n[10]),
            term("category", n[11], baseline=y),
            term("sqrt", n[12], name=f"sqrt({n[12]})"),
        ]
        x = [g, *rng.sample(x, 6), product(h, term("polynomial", n[2], degree=2)) | {"full": [h]}]
        request = AdditiveRequest(data="", y=y, x=x, offset=offset)
        read = read_formula(written_formula(request, list(map(as_spec, request.x)), table), table)
        assert (read["y"], read["offset"], specs.validate_python(read["x"])) == (y, offset, request.x)


def test_a_model_that_r_would_code_otherwise_has_no_formula():
    table, request = read_inline(SMALL, "data"), AdditiveRequest(data="", y="y", x=[product("g", "x")])
    assert written_formula(request, request.x, table) is None


def test_scrambled_formulas_are_read_or_refused():
    rng, table, read = random.Random(1), read_inline(SMALL, "data"), 0
    words = [*"xzg.+-*:/^|(),=12", "s(", "ns(", "te(", "poly(", "c(", "k=", "fx=T", "by=", "1e999", "'a'", "x)", "x,"]
    for _ in range(3000):
        try:
            read += bool(read_formula("y ~ " + " ".join(rng.choices(words, k=rng.randint(1, 7))), table))
        except BattenError as error:
            assert error.place is not None
    assert read > 50


def test_the_log_of_a_response_is_fitted_as_that_column_would_be(api):
    rng = np.random.default_rng(0)
    data = {"x": rng.normal(size=30), "z": rng.normal(size=30), "y": np.append(rng.lognormal(size=29), 0)}
    more = {"where": [{"column": "y", "above": 0}], "noise": "plain"}
    found = api.fit("additive", data, formula="log(y) ~ .", **more)
    want = np.linalg.lstsq(np.column_stack([np.ones(29), data["x"][:29], data["z"][:29]]), np.log(data["y"][:29]))[0]
    close(
        [found["intercept"]["estimate"], *(one["coefficients"][0]["estimate"] for one in found["terms"])], want, 1e-10
    )
    assert found["formula"] == "log(y) ~ x + z"
    assert "no number in row 30" in api.refusal("fits/additive", data=data, formula="log(y) ~ x")
    assert "No column 'log(y)'" in api.refusal("fits/path", data=data, y="log(y)", **more)
