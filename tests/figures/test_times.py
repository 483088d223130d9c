"""A column of times through the API: seconds in every number, and times in requests, figures and words."""

import plotly.graph_objects as go
import pytest
from support import problem
from support.sensors import day_of_laps


@pytest.fixture
def laps(api):
    return api.upload(day_of_laps())


def test_requests_take_times_as_they_take_seconds(api, laps):
    def fit(ten, noon):
        asked = {"at": {"clock": [noon, 40000, None], "wind": [0, 0, 0]}, "reference": {"clock": ten}}
        where = [{"column": "clock", "at_least": ten}]
        terms = [{"column": "clock", "kind": "smooth"}, "wind"]
        return api.fit(
            "additive", laps["id"], y="temp", x=terms, where=where, along="wind", hold={"clock": noon}, **asked
        )

    written, seconds = fit("10:00", "12:00 PM"), fit(36000, 43200)
    assert (written["predictions"], written["curve"]) == (seconds["predictions"], seconds["curve"])
    assert written["rows"]["used"] == 157 - 12
    refusal = api.refusal("fits/smoothing-spline", data=laps["id"], y="temp", x="clock", at={"clock": ["8:75"]})
    assert "like 08:10" in refusal and "8:75" in refusal


def test_a_saved_model_knows_its_times(api, laps):
    assert laps["columns"][0] | {"shown_as": "time", "type": "number", "min": 28800} == laps["columns"][0]
    assert api.get(f"datasets/{laps['id']}/suggestion")["request"]["x"] == "clock"
    fit = api.fit("smoothing-spline", laps["id"], y="lap", x="clock", at={"clock": [29400, 0]}, save_as="laps")
    model = api.get("models/laps")
    assert (model["inputs"][0]["shown_as"], model["y_shown_as"]) == ("time", "time")
    reply = api.post("models/laps/predict", data=[{"clock": "08:10"}, {"clock": "0:00"}])
    assert reply["predictions"]["mean"] == pytest.approx(fit["predictions"]["mean"], rel=1e-12)
    assert "fitted from 08:00 to 34:00" in reply["warnings"][-1]["message"]
    assert "like 08:10" in problem(api.send("models/laps/predict", data={"clock": ["soon"]}))


def test_figures_have_times_for_ticks_and_under_the_pointer(api, laps):
    figure = api.fit("smoothing-spline", laps["id"], y="lap", x="clock", figures=True)["figures"]["curve"]
    go.Figure(figure)
    x, y = (figure["layout"][name] for name in figure["layout"]["meta"]["time_axes"])
    assert dict(zip(x["tickvals"], x["ticktext"], strict=True))[30 * 3600] == "30:00"
    assert dict(zip(y["tickvals"], y["ticktext"], strict=True))[750] == "00:12:30"
    points = next(trace for trace in figure["data"] if trace["meta"]["role"] == "points")
    assert points["hovertemplate"].startswith("%{customdata[0]}, %{customdata[1]}")
    assert (points["x"][1], points["customdata"][1][0]) == (29400, "08:10")
