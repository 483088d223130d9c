"""What leaves the server: exports, and answers to the predict token."""

import json
import re
import tracemalloc

import numpy as np
import pytest
from support import DATA, Api, application, assert_alike, close, codes, problem


@pytest.fixture(scope="module")
def owner(tmp_path_factory, api):
    with application(tmp_path_factory.mktemp("guarded"), token="all", predict_token="little") as owner:
        owner.client.headers["Authorization"] = "Bearer all"
        yield owner


def as_guest(owner, name, **data):
    route = f"/api/v1/models/{name}/predict"
    return owner.client.post(route, json={"data": data}, headers={"Authorization": "Bearer little"})


def export(owner: Api, name, **query):
    return owner.client.get(f"/api/v1/models/{name}/export", params=query)


def numbers_in(text):
    return np.array([float(one) for one in re.findall(r"\d+\.\d+(?:e-?\d+)?", text)])


def holds(text, values):
    return bool((np.abs(numbers_in(text)[:, None] - values).min(axis=0) < 1e-9).any())


def wave(n=200, seed=0):
    rng = np.random.default_rng(seed)
    x, z = np.sort(rng.uniform(20, 80, n)), rng.uniform(1, 2, n)
    return rng, {"x": x, "z": z, "y": np.sin(x / 8) + z + 0.3 * rng.normal(size=n)}


def kinds():
    rng, data = wave()
    x, signal, drift = data["x"], np.sin(data["x"] / 8), np.zeros(200)
    for k in range(1, 200):
        drift[k] = 0.7 * drift[k - 1] + 0.2 * rng.normal()
    return {
        "plain": (data, {}),
        "frequentist": (data, {"band": "frequentist", "df": 6}),
        "fanning": ({"x": x, "y": signal + (x / 80) ** 2 * rng.normal(size=200)}, {}),
        "series": ({"x": np.linspace(x[0], x[-1], 200), "y": signal + drift}, {}),
        "binomial": ({"x": x, "y": rng.binomial(1, 1 / (1 + np.exp(-2 * signal)))}, {"family": "binomial"}),
        "poisson": ({"x": x, "y": rng.poisson(np.exp(1 + signal))}, {"family": "poisson"}),
    }


@pytest.mark.parametrize("kind", kinds())
def test_the_compact_form_has_the_curve_and_band_but_no_row(owner, kind):
    data, fields = kinds()[kind]
    x, where = data["x"], [{"column": "x", "above": 1.2345}]
    fit = owner.fit("smoothing-spline", data, x="x", y="y", save_as=kind, where=where, **fields)
    at = np.append(np.linspace(x[0], x[-1], 997), x).tolist()
    exact = owner.post(f"models/{kind}/predict", data={"x": at})["predictions"]
    given = as_guest(owner, kind, x=at).json()["predictions"]
    assert (np.abs(np.subtract(given["link"], exact["link"])) <= 0.05 * np.array(exact["se"])).all()
    assert np.abs(np.divide(given["se"], exact["se"]) - 1).max() <= 0.05
    text = export(owner, kind).text
    assert len(json.loads(text)["equations"][0]["predictor"]["knots"]) <= 5 * fit["df"]
    assert not holds(text, np.append(x, 1.2345)) and owner.get(f"models/{kind}")["data"]["hash"] not in text
    assert holds(export(owner, kind, exact=True).text, x)
    copy = owner.client.post("/api/v1/models", content=text, params={"name": "copy"}).json()
    assert (copy["form"], copy["data"]["hash"]) == ("compact", None)
    close(owner.post("models/copy/predict", data={"x": at})["predictions"]["upper"], given["upper"], 1e-12)


def test_code_is_compact_too_and_says_what_it_holds(owner):
    data = wave()[1]
    owner.fit("smoothing-spline", data, x="x", y="y", save_as="coded")
    for form in "javascript", "sql", "python":
        text, exact = export(owner, "coded", format=form).text, export(owner, "coded", format=form, exact=True).text
        assert not holds(text, data["x"]) and "holds no row" in text
        assert holds(exact, data["x"]) and "holds its data" in exact
    exec(text, module := {})
    at = [0, 21.5, 50, 99]
    given = as_guest(owner, "coded", x=at).json()["predictions"]["mean"]
    close([module["predict"]({"x": x})["mean"] for x in at], given, 1e-12)


def test_the_motorcycle_data_are_open_to_the_token(owner):
    owner.fit("smoothing-spline", owner.upload(DATA / "mcycle.csv")["id"], x="times", y="accel", save_as="mcycle")
    reply = as_guest(owner, "mcycle", times=[20, 1000])
    assert codes(reply.json()) == ["extrapolation"] and not re.search(r"\b(2\.4|57\.6)\b", reply.text)


@pytest.mark.parametrize(
    ("method", "fields"),
    [
        ("regression-spline", {"x": {"column": "x", "kind": "natural", "knots": [40, 60], "boundary": [0, 100]}}),
        ("additive", {"x": ["x", {"kind": "log", "column": "z"}]}),
        ("regression-spline", {"x": {"column": "x", "kind": "polynomial"}}),
        ("path", {}),
        ("lars", {}),
        ("subset", {}),
        ("mars", {}),
        ("cart", {}),
    ],
)
def test_no_other_method_gives_the_least_or_greatest_value(owner, method, fields):
    data = wave()[1]
    owner.fit(method, data, y="y", save_as=method, **fields)
    ends, rows = (
        np.array([f(data[name]) for name in "xz" for f in (min, max)]),
        {"x": [-5, 50, 500], "z": [0.5, 1.5, 9]},
    )
    ends, reply = np.append(ends, np.ptp(data["x"])), as_guest(owner, method, **rows)
    assert_alike(reply.json()["predictions"], owner.post(f"models/{method}/predict", data=rows)["predictions"])
    told = " ".join(one["message"] for one in reply.json()["warnings"])
    assert not any(f"{end:.3f}"[:-1] in told for end in ends)
    assert not any(
        holds(export(owner, method, format=form).text, ends) for form in owner.get(f"models/{method}")["formats"][:4]
    )


@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("smoothing-spline", {"x": "x", "df": 25}),
        ("smoothing-spline/grouped", {"x": "x", "df": 4, "by": "g"}),
        ("regression-spline", {"x": {"column": "x", "kind": "natural", "df": 30}}),
        ("additive/grouped", {"x": ["x", "z"], "by": "pair"}),
        ("path/grouped", {"x": ["x"], "by": "pair", "lambdas": [0.01]}),
        ("additive", {"x": ["x", {"kind": "random", "column": "id"}]}),
    ],
)
def test_a_model_with_a_mark_for_most_rows_leaves_only_exact(owner, route, fields):
    data = wave(40)[1] | {"g": ["few", *["many"] * 7] * 5, "id": [f"p{k % 30}" for k in range(40)]}
    owner.fit(route, data | {"pair": ["few"] * 2 + ["many"] * 38}, y="y", save_as="close", **fields)
    assert "exact=true" in problem(refused := export(owner, "close")) and refused.json()["code"] == "exact-only"
    assert "exact model" in export(owner, "close", exact=True).json()["holds"]
    row = {"x": [30], "z": [1.5], "g": ["many"], "pair": ["many"]}
    assert "few" not in problem(as_guest(owner, "close", **row), 403)
    assert owner.post("models/close/predict", data=row)["predictions"]["mean"][0] is not None


def test_the_token_hears_of_no_other_model(owner):
    for _ in range(2):
        owner.fit("regression-spline", wave()[1], x="x", y="y", save_as="secret-trial")
    assert "secret-trial" in owner.refusal("models/secret-tria/predict", 404, data={"x": [1]})
    assert problem(as_guest(owner, "secret-tria", x=[1]), 404) == "No model has the id or name 'secret-tria'."


def test_the_token_is_answered_a_block_at_a_time(owner):
    x = np.random.default_rng(0).uniform(size=1000)
    owner.fit("smoothing-spline", {"x": x, "y": np.sin(999 * x)}, x="x", y="y", df=40, noise="plain", save_as="fine")
    knots, rows = len(export(owner, "fine").json()["equations"][0]["predictor"]["knots"]), 200_000
    tracemalloc.start()
    status, peak = as_guest(owner, "fine", x=[0.5] * rows).status_code, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert status == 200 and peak < 8 * rows * knots
