"""Tables that are made with a known structure. Most of their columns have names that tell nothing."""

from datetime import date, timedelta

import numpy as np
import pytest
from support.driving import as_csv


def first_fit(api, columns, **asked):
    """The suggestion, each of whose fits must work."""
    found = api.get(f"datasets/{api.upload(as_csv(columns))['id']}/suggestion", **asked)
    for one in (found, *found["alternatives"]):
        api.post(f"fits/{one['method']}{'/grouped' * ('by' in one['request'])}", **one["request"])
        assert one["why"].count(". ") == 0 and one["title"]
    return found


def growth(rng, subjects=30):
    who, when = np.repeat(np.arange(subjects), 7), np.tile([0, 2, 4, 8, 12, 18, 21], subjects)
    size = 40 + when * (6 + rng.normal(size=subjects)[who]) + rng.normal(size=len(who))
    return {"k": size.round(1), "m": when, "p": who + 1, "q": who * 3 // subjects + 1}


@pytest.mark.parametrize("shuffled", [False, True])
def test_subjects_open_as_one_curve_along_their_time(api, shuffled):
    rng = np.random.default_rng(0)
    order = rng.permutation(210) if shuffled else np.arange(210)
    found = first_fit(api, {name: values[order] for name, values in growth(rng).items()})
    assert found["request"] | {"data": ""} == {"data": "", "y": "k", "x": "m", "noise": {"subject": {"column": "p"}}}
    assert found["identifiers"] == ["p"] and "q" in [one["request"].get("by") for one in found["alternatives"]]


def test_subjects_with_gaps_and_ordered_by_treatment_are_found_by_their_visits(api):
    rng = np.random.default_rng(0)
    table, kept = growth(rng), rng.permutation(210)[:190]
    table |= {"k": table["k"] + 200 * table["q"], "week": table.pop("m")}
    found = first_fit(api, {name: values[kept] for name, values in table.items() if name != "m"})
    assert (found["request"]["x"], found["identifiers"]) == ("week", ["p"])


def test_a_grid_of_two_measurements_has_no_subjects(api):
    a, b = np.repeat(np.arange(1, 16), 12), np.tile(np.arange(1, 13), 15)
    z = np.sin(a / 5) + b / 10 + np.random.default_rng(0).normal(0, 0.1, 180)
    found = first_fit(api, {"a": a, "b": b, "c": z})
    assert found["identifiers"] == [] and found["request"]["y"] == "c" and "noise" not in found["request"]


def test_no_identifier_is_a_predictor(api):
    rng = np.random.default_rng(1)
    columns = {"a": np.arange(1, 301), "b": rng.permutation(300) + 5001, "c": rng.integers(10**7, 10**8, 300)}
    columns |= {f"v{k}": rng.normal(size=300) for k in range(9)} | {"income": rng.lognormal(13, 0.4, 300).round()}
    columns["z"] = np.sort(rng.normal(size=300))
    found = first_fit(api, columns, y="z", method="path")
    assert found["identifiers"] == ["a", "b", "c"] and found["request"]["x"] == list(columns)[3:-1]
    fit = api.fit("path", {"id": list(range(9)), "u": [1, 3, 2] * 3, "y": list(range(9))}, y="y")
    assert list(fit["scales"]) == ["u"] and "'id', taken to identify" in fit["warnings"][0]["message"]


def test_events_are_counted_out_of_their_trials(api):
    rng = np.random.default_rng(2)
    x, tried = np.linspace(9, 17, 25).round(2), rng.integers(40, 400, 25)
    events = rng.binomial(tried, 1 / (1 + np.exp(21 - 1.6 * x)))
    for columns, want in (
        ({"a": x, "b": tried, "c": events}, {"y": "c", "trials": "b"}),
        ({"a": x, "c": events, "b": tried, "d": events / tried}, {"y": "c", "trials": "b"}),
        ({"a": x, "dead": events, "alive": tried - events}, {"y": "dead", "failures": "alive"}),
        ({"a": x, "n": tried, "d": events / tried}, {"y": "d", "weights": "n"}),
    ):
        request = first_fit(api, columns)["request"]
        assert request == {"data": request["data"], "x": "a", "family": "binomial", **want}
    doses = {"a": [0, 2.6, 3.8, 5.1, 7.7, 10.2], "total": [49, 50, 48, 46, 49, 50], "c": [0, 6, 16, 24, 42, 44]}
    assert first_fit(api, doses)["request"]["trials"] == "total"
    age = rng.integers(20, 65, 200)
    worked = (age - 18 - rng.integers(0, 7, 200)).clip(0)
    assert "trials" not in first_fit(api, {"a": age, "b": worked, "c": worked + rng.normal(size=200)})["request"]


def periods(found):
    return [term["period"] for term in found["request"]["x"] if "period" in term and found["method"] == "additive"]


def test_a_season_is_told_from_the_trend(api):
    rng, months = np.random.default_rng(3), np.arange(96)
    y = 10 + months / 50 + 6 * np.cos(months * np.pi / 6) + rng.normal(size=96)
    dates = [date(2010 + month // 12, 1 + month % 12, 1) for month in months]
    assert periods(first_fit(api, {"a": 2010 + months / 12, "b": y})) == [1]
    assert periods(first_fit(api, {"a": dates, "b": y})) == [365.25]
    assert periods(first_fit(api, {"t": months, "b": y})) == [12]
    assert periods(first_fit(api, {"year": 2010 + months // 12, "month": 1 + months % 12, "b": y})) == [12]
    days = [date(2024, 1, 1) + timedelta(day) for day in range(120)]
    assert periods(first_fit(api, {"a": days, "b": rng.normal(size=120) + [3 * (d.weekday() > 4) for d in days]})) == [
        7
    ]


def test_a_daily_pattern_is_not_weekly_too_and_is_drawn_over_one_day(api):
    hours = np.arange(24 * 42)
    y = np.sin(hours * np.pi / 12) + np.random.default_rng(5).normal(0, 0.1, len(hours))
    found = first_fit(api, {"a": np.datetime64("2024-03-01T00:00:00") + hours * 3600, "b": y})
    assert periods(found) == [86400]
    drawn = api.post("fits/additive", **found["request"])["terms"][1]["curve"]["x"]
    assert (drawn[0][:19], drawn[-1][:19]) == ("2024-03-01T00:00:00", "2024-03-02T00:00:00")


def test_a_time_and_a_status_with_no_telling_names_are_offered(api):
    rng = np.random.default_rng(6)
    z = rng.normal(size=200)
    event, leaving = rng.exponential(np.exp(-z / 2)), rng.exponential(2, 200)
    found = first_fit(api, {"a": np.minimum(event, leaving), "b": 1 * (event < leaving), "c": z})
    assert ("cox", "a", "b") in [
        tuple(map(one["request"].get, ["family", "y", "status"])) for one in (found, *found["alternatives"])
    ]


def test_a_drift_is_seldom_taken_for_a_season(api):
    rng, found = np.random.default_rng(4), []
    for months in [36, 48, 72, 120] * 5:
        data = api.upload(as_csv({"a": 2010 + np.arange(months) / 12, "b": rng.normal(size=months).cumsum()}))
        found.append(api.get(f"datasets/{data['id']}/suggestion")["method"])
    assert found.count("additive") <= 1


def test_a_table_of_frequencies_weights_its_outcome(api):
    cells = {"a": list("ppqqrr" * 2), "b": list("uv" * 6), "died": ["no"] * 6 + ["yes"] * 6, "n": range(20, 44, 2)}
    request = first_fit(api, cells)["request"]
    assert (request["y"], request["weights"], request["x"]) == ("died", "n", ["a", "b"])
