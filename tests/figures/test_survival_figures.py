import json

import numpy as np
import plotly.graph_objects as go
import polars as pl
import pytest
from support import DATA

ANSWERS = json.loads((DATA / "kaplan_meier_answers.json").read_text())
GBSG, HEART = pl.read_csv(DATA / "gbsg.csv"), pl.read_csv(DATA / "transplants.csv")
HEART = HEART.with_columns(id=(pl.col("start") == 0).cum_sum())
CANCER = {"family": "cox", "y": "rfstime", "status": "status", "noise": "plain"}
GRADES = CANCER | {"x": ["age"], "survival_by": "grade", "weights": "w"}
LATE = CANCER | {"y": "stop", "status": "event", "start": "start", "x": ["age", "surgery"], "weights": "w"}
CASES = {
    "plain": (GBSG, pl.lit(1), GRADES),
    "counts": (GBSG, 1 + pl.col("age") % 3, GRADES),
    "shares": (GBSG, pl.col("size") / 16, GRADES),
    "late": (HEART, pl.lit(1), LATE),
    "late_shares": (HEART, 1 + pl.int_range(1, 173) % 4 / 4, LATE | {"noise": {"subject": {"column": "id"}}}),
}


def traces(figure, role):
    return [trace for trace in figure["data"] if trace["meta"]["role"] == role]


@pytest.mark.parametrize("name", CASES)
def test_kaplan_meier_curves_and_the_log_rank_test_are_those_of_r(api, name):
    (data, w, request), want = CASES[name], ANSWERS[name]
    found = api.fit("additive", data.with_columns(w=w).to_dict(as_series=False), **request)["kaplan_meier"]
    curves, marks = found["curves"], [found["at_risk_times"].index(time) for time in want["times"]]
    for field in "estimate", "lower", "upper":
        got = [one[field][k - 1] for one in curves for k in np.searchsorted(one["times"], want["times"], "right")]
        assert got == pytest.approx(want[field], rel=1e-9)
    assert [one["at_risk"][k] for one in curves for k in marks] == pytest.approx(want["at_risk"])
    assert [value for one in curves for value in one["median"].values()] == want["medians"]
    assert found["log_rank"]["statistic"] == pytest.approx(want["statistic"][0], rel=1e-8)


def test_many_steps_are_thinned_and_holes_in_the_levels_cost_the_fit_no_rows(api):
    data = {
        "t": np.arange(1.0, 3001),
        "dead": np.ones(3000),
        "x": np.arange(3000) % 7,
        "g": ["a"] * 2000 + [None] * 1000,
    }
    request = {"family": "cox", "y": "t", "status": "dead", "x": ["x"], "noise": "plain"}
    fit = api.fit("additive", data, **request, survival_by="g")
    (curve,) = fit["kaplan_meier"]["curves"]
    assert fit["rows"]["used"] == 3000 and 200 <= len(curve["times"]) <= 402 and curve["median"]["estimate"] == 1000.5
    assert curve["estimate"] == pytest.approx(1 - np.array(curve["times"]) / 2000)
    assert "survival_by" in api.send("fits/additive", data=data, **request, survival_by="t").json()["detail"]


def test_a_cox_model_draws_ratios_and_risks_and_no_cloud_of_statuses(api):
    data = GBSG.with_columns(arm=pl.format("<i>{}", "hormon")).to_dict(as_series=False)
    request = CANCER | {"figures": True, "horizons": [1000, 9000]}
    term = {"column": "age", "kind": "natural", "df": 3}
    fit = api.fit("additive", data, **request, x=[term | {"name": "age"}, "arm"])
    figures = fit["figures"]
    assert set(figures) == {"curve", "risks", "kaplan-meier", "term:age", "term:arm", "hazards:age", "hazards:arm"}
    assert traces(figures["curve"], "reference")[0]["x"] == [GBSG["age"].median()]
    assert sum(traces(figures["curve"], "histogram")[0]["y"]) == 2 * len(GBSG)
    assert [one["y"] for one in traces(figures["risks"], "curve")] == [fit["curve"]["risks"][0]["estimate"]]
    counts = [one for one in figures["kaplan-meier"]["layout"]["annotations"] if one["name"] == "at-risk"]
    assert [one["text"] for one in counts if one["x"] == 0] == ["440", "246"]
    grouped = api.fit("regression-spline/grouped", data, **request, x=term, by="arm", reference={"age": 53})["figures"]
    assert [len(traces(grouped[name], "curve")) for name in ("curve", "risks", "kaplan-meier")] == [2, 2, 2]
    assert [one["x"] for one in traces(grouped["curve"], "reference")] == [[GBSG["age"].median()]] * 2
    assert figures["curve"]["layout"]["yaxis"]["type"] == grouped["curve"]["layout"]["yaxis"]["type"] == "log"
    for figure in *figures.values(), *grouped.values():
        assert go.Figure(figure).data and not traces(figure, "points") and "<i>" not in str(figure)
