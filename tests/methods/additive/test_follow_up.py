"""Follow-up that is cut short or given as dates must fit as the same times would, worked out by hand."""

import json

import numpy as np
from support import close, codes, problem

COX = {"family": "cox", "y": "t", "status": "s", "x": ["x"], "noise": "plain"}


def cohort(n=150):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n)
    time, end = rng.exponential(100 * np.exp(-x)), rng.exponential(200, n)
    t = np.ceil(np.minimum(time, end))
    return {"t": t, "s": 1.0 * (time < end), "x": x, "entry": np.floor(t * rng.uniform(size=n) ** 3)}


def dated(data):
    first = np.datetime64("2015-01-01") + np.random.default_rng(1).integers(0, 900, len(data["t"]))
    days = {"Date of birth": -20_000, "Date of diagnosis": 0, "Entered": data["entry"], "Date last seen": data["t"]}
    return {name: (first + np.int64(own)).astype(str).tolist() for name, own in days.items()}


def test_until_censors_and_a_filter_on_the_outcome_is_warned_of(api):
    data = cohort()
    until = np.sort(data["t"][data["s"] == 1])[60]
    cut = data | {"t": data["t"].clip(max=until), "s": data["s"] * (data["t"] <= until)}
    cut = {name: own[data["entry"] < until] for name, own in cut.items()}
    fit, by_hand = (
        api.fit("additive", data, **COX, start="entry", until=until),
        api.fit("additive", cut, **COX, start="entry"),
    )
    close(fit["log_likelihood"], by_hand["log_likelihood"], 1e-10)
    assert fit["rows"]["used"] == len(cut["t"]) < 150 and fit["events"] == cut["s"].sum()
    for column, warned in ("t", True), ("s", True), ("x", False):
        fit = api.fit("additive", data, **COX, where=[{"column": column, "at_most": until}])
        assert ("outcome-filtered" in codes(fit)) == warned


def test_dates_count_in_days_from_an_origin_and_none_is_saved(api):
    data = cohort()
    data |= dated(data)
    asked = COX | {"y": "Date last seen", "start": "Entered"}
    fit = api.fit("additive", data, **asked, origin="Date of diagnosis", save_as="dated")
    by_hand = api.fit("additive", data, **COX, start="entry", save_as="counted")
    close(fit["log_likelihood"], by_hand["log_likelihood"], 1e-10)
    one, other = (api.get(f"models/{own['model']['id']}/export", format="json", exact=True) for own in (fit, by_hand))
    assert one["equations"] == other["equations"] and one["inputs"] == other["inputs"]
    assert not any(day in json.dumps(one) for day in data["Date of diagnosis"] + data["Date last seen"])
    body = asked | {"data": {name: list(own) for name, own in data.items()}}
    assert "'origin'" in problem(api.client.post("/api/v1/fits/additive", json=body))
    assert "Both must be dates" in problem(api.client.post("/api/v1/fits/additive", json=body | {"origin": "t"}))


def test_a_sheet_of_dates_opens_as_a_cox_model(api):
    data = cohort()
    sheet = {"x": data["x"], **dated(data), "Vital status": np.where(data["s"], "Dead", "Alive")}
    text = "\n".join(",".join(map(str, row)) for row in [sheet, *zip(*sheet.values(), strict=True)])
    request = api.get(f"datasets/{api.upload(text)['id']}/suggestion")["request"]
    assert [request[key] for key in ("y", "origin", "event")] == ["Date last seen", "Date of diagnosis", "Dead"]
    logistic = api.post("fits/additive", data=request["data"], family="binomial", y="Vital status", x=["x"])
    assert "censoring-ignored" in codes(logistic)


def test_ratios_compare_round_values_that_occur(api):
    data = cohort() | {"age": np.linspace(27.13, 73.29, 150), "edema": np.resize([0, 0, 0, 0.5, 1], 150)}
    fit = api.fit("additive", data, **COX | {"x": [{"column": "age", "kind": "smooth"}, "edema"]})
    age, edema = fit["ratios"]
    assert (age["against"], age["value"], edema["step"]) == (39, 62, 0.5)
    assert fit["curve"]["covers"].startswith("The hazard ratio")


def test_a_tiny_group_does_not_stretch_the_axis_of_the_others(api):
    data = cohort()
    data["s"][:7], data["t"][:7], data["x"][:7] = 1, np.arange(1, 8), [9, 0.5, 0.4, 0.3, 0.1, 0.2, -9]
    asked = COX | {"x": {"column": "x", "kind": "natural", "df": 1}, "by": "g", "figures": True}
    fit = api.fit("regression-spline/grouped", data | {"g": 1 * (np.arange(150) < 7)}, **asked)
    assert max(fit["groups"][1]["fit"]["curve"]["mean"]) > 1e10
    assert np.abs(fit["figures"]["curve"]["layout"]["yaxis"]["range"]).max() < 4
