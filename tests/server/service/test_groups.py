"""Many groups: the quick route against the plain one, summaries, curves and small multiples."""

import io
from dataclasses import replace
from datetime import date

import numpy as np
import plotly.graph_objects as go
import polars as pl
import pytest
from support import assert_alike, codes, problem
from support.sensors import sensors

from batten.methods import BY_NAME

ROUTE = "fits/smoothing-spline/grouped"


@pytest.mark.parametrize("more", [{"select": "gcv"}, {"weights": "w", "band": "frequentist", "coverage": 0.9}])
@pytest.mark.parametrize("noise", ["plain", "auto"])
def test_groups_fitted_together_are_those_fitted_alone(api, more, noise, monkeypatch):
    more = more | {"noise": noise, "intervals": ["prediction", "simultaneous"]}
    body = {"data": sensors(), "x": "x", "y": "y", "by": "g", "at": {"x": [1e6 + 0.5, 1e6 + 2, None]}} | more
    method, alone = BY_NAME["smoothing-spline"], []
    monkeypatch.setitem(
        BY_NAME, method.name, replace(method, fitter=lambda *given: alone.append(1) or method.fitter(*given))
    )
    quick = api.post(ROUTE, **body)["groups"]
    assert 3 <= len(alone) <= (12 if noise == "plain" else len(quick) / 2)
    monkeypatch.setitem(BY_NAME, method.name, replace(method, many=None))
    plain = api.post(ROUTE, **body)["groups"]
    assert quick[0] == plain[0] and "error" in quick[0]
    for ours, theirs in ((a["fit"], b["fit"]) for a, b in zip(quick[1:], plain[1:], strict=True)):
        assert_alike(ours | {"criterion": None}, theirs | {"criterion": None}, 1e-6)
    warned = {code for group in quick[1:] for code in codes(group["fit"])}
    varying = any(group["fit"]["noise"]["spread"] == "varying" for group in quick[1:])
    assert {"autocorrelation", "uneven-spread"} <= warned if noise == "plain" else varying


def test_a_summary_the_curves_and_a_model_agree_with_the_whole_answer(api):
    body = {"data": sensors(30), "x": "x", "y": "y", "by": "g"}
    whole = api.post(ROUTE, **body, at={"x": [1e6 + 0.5]})["groups"]
    brief = api.post(ROUTE, **body, detail="summary", figures=True, save_as="sensors")
    assert brief["groups"][0] == whole[0]
    for group, full in zip(brief["groups"][2:], whole[2:], strict=True):
        assert group["summary"]["df"] == full["fit"]["df"] and group["summary"]["rows"] == full["fit"]["rows"]
    figure = brief["figures"]["multiples"]
    assert figure["layout"]["meta"]["levels"] == [str(g) for g in range(1, 24)] and go.Figure(figure)
    predicted = api.post("models/sensors/predict", data={"g": list(range(1, 30)), "x": [1e6 + 0.5] * 29})["predictions"]
    assert_alike(predicted["lower"], [group["fit"]["predictions"]["lower"][0] for group in whole[1:]])
    curves = pl.read_parquet(io.BytesIO(api.send(f"{ROUTE}/curves", **body).content))
    assert curves.row(0, named=True)["error"] == whole[0]["error"]["detail"]
    for field in "x", "mean", "se", "upper":
        assert curves.filter(level=9)[field].to_list() == whole[9]["fit"]["curve"][field]
    assert "curves alone" in problem(api.send(f"{ROUTE}/curves", **body, save_as="no"))


@pytest.mark.parametrize("more", [{"select": "gcv", "coverage": 0.8}, {"weights": "w"}])
def test_curves_drawn_together_are_those_drawn_alone(api, more, monkeypatch):
    def curves():
        reply = api.send(f"{ROUTE}/curves", data=sensors(30), x="x", y="y", by="g", **more)
        return pl.read_parquet(io.BytesIO(reply.content)).to_dict(as_series=False)

    quick = curves()
    monkeypatch.setitem(BY_NAME, "smoothing-spline", replace(BY_NAME["smoothing-spline"], many=None))
    assert_alike(quick, plain := curves(), 1e-6)
    assert quick["x"] == plain["x"]


def test_curves_keep_dates_and_every_method_has_a_summary(api):
    reply = api.send(f"{ROUTE}/curves", data="example-seattle-weather", x="date", y="temp_max", by="weather", df=5)
    assert pl.read_parquet(io.BytesIO(reply.content))["x"].min() == date(2012, 1, 1)
    for method in BY_NAME.values():
        small = {"cv": {"folds": 2}, "max_size": 3} if method.name in ("cart", "mart") else {}
        body = method.example | small | {"data": "example-penguins", "by": "species", "detail": "summary"}
        summary = api.post(f"fits/{method.name}/grouped", **body)["groups"][0]["summary"]
        assert summary["deviance"] > 0 and summary["rows"]["used"] > 100


def faulty_sensors(sound):
    """Four that are stuck and one that is tiny, among others whose repeats are innocent."""
    rng, x = np.random.default_rng(1), np.arange(100.0)

    def wave():
        return 20 + 3 * np.sin(x / 15) + rng.normal(0, 0.5, 100)

    readings = {f"sound {k}": wave() for k in range(sound)} | {
        "coarse": 3 * np.round(wave() / 3),
        "solar": np.maximum(np.sin(x * np.pi / 9), 0).round(9) * wave(),
        "small": wave() / 1000,
        "constant": np.full(100, 20.5),
        "blips": np.where(x % 20 == 3, 21, 20.5),
        "jitter": 20.5 + rng.normal(0, 1e-3, 100),
        "run": np.where((x >= 40) & (x < 60), 21.25, wave()),
        "tiny": wave()[:4],
    }
    rows = [(name, float(i), value) for name, own in readings.items() for i, value in enumerate(own)]
    return dict(zip("gxy", map(list, zip(*[rows[i] for i in rng.permutation(len(rows))], strict=True)), strict=True))


@pytest.mark.parametrize(
    ("method", "sound", "more"),
    [
        ("smoothing-spline", 20, {"noise": "plain"}),
        ("smoothing-spline", 3, {"df": 6}),
        ("regression-spline", 3, {"x": {"column": "x", "kind": "natural", "df": 2}}),
    ],
)
def test_stuck_and_tiny_groups_are_told_from_the_rest(api, method, sound, more):
    body = {"data": faulty_sensors(sound), "x": "x", "y": "y", "by": "g", "detail": "summary"} | more
    fits = {group["level"]: group["summary"] for group in api.post(f"fits/{method}/grouped", **body)["groups"]}
    stuck, capped = (
        {name: one["message"] for name, fit in fits.items() for one in fit["warnings"] if one["code"] == code}
        for code in ("stuck-response", "df-capped")
    )
    assert set(stuck) == {"constant", "blips", "jitter", "run"}
    assert "21.25 for 20 of 100 rows, while 'x' goes from 40 to 59" in stuck["run"] and "95 of 100" in stuck["blips"]
    assert fits["constant"]["sigma"] == 0
    assert list(capped) == ["tiny"] * (method == "smoothing-spline")
    if "df" in more:
        assert [fits["tiny"]["df"], fits["run"]["df"]] == pytest.approx([4, 6], rel=1e-3)
        assert "not the 6" in capped["tiny"]


def test_columns_are_described_under_a_filter(api):
    data = api.upload(b"x,g\n1,a\n2,b\n4,c\n9,c\n")["id"]
    x, g = api.post(f"datasets/{data}/columns", where=[{"column": "x", "above": 1}])["columns"]
    assert (x["min"], x["mean"], x["max"], g["levels"], g["distinct"]) == (2, 5, 9, ["b", "c"], 2)
    assert "No row meets" in problem(api.send(f"datasets/{data}/columns", where=[{"column": "x", "above": 9}]))
