import numpy as np
import pytest
from support import codes, problem


def study(**changes):
    rng = np.random.default_rng(1)
    age, arm, end = rng.integers(40, 80, 300), rng.integers(0, 2, 300), rng.uniform(500, 2000, 300).round()
    relapse = rng.exponential(1500 * np.exp((60 - age) / 20 + arm / 2)).round() + 1
    death = relapse + rng.exponential(300, 300).round()
    columns = {"number": rng.permutation(300) + 1, "marker": np.where(rng.random(300) < 0.3, "", arm + age % 7)}
    columns |= {"size": rng.normal(size=300), "age": age, "trt": arm, "rtime": np.minimum(relapse, end)}
    columns |= {"recur": (relapse < end) * 1, "dtime": np.minimum(death, end), "death": (death < end) * 1}
    return columns | {name: change(columns) for name, change in changes.items()}


def route(api, columns):
    text = "\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])
    return f"datasets/{api.upload(text)['id']}/suggestion"


def test_a_time_with_a_status_gives_a_cox_model_of_what_was_known_at_the_start(api):
    path = route(api, study())
    for query, pair in ({}, ("dtime", "death")), ({"y": "recur"}, ("rtime", "recur")):
        found = api.get(path, **query)
        request = found["request"]
        assert (found["method"], request["family"], request["event"]) == ("additive", "cox", 1)
        assert (request["y"], request["status"]) == pair and "events" not in found
        assert request["x"] == [{"column": "age", "kind": "smooth"}, "trt", "size"]
    assert api.post("fits/additive", **request)["rows"]["used"] == 300
    assert api.get(path, y="recur", family="binomial")["request"]["family"] == "binomial"
    assert "status" in problem(api.client.get("/api/v1/datasets/example-nile/suggestion?family=cox"))


@pytest.mark.parametrize(
    ("name", "values", "event"), [("status", [1, 2], 2), ("censored", [1, 0], 0), ("state", ["lost", "dead"], "dead")]
)
def test_a_doubtful_event_is_guessed_and_offered(api, name, values, event):
    columns = study()
    columns = {"age": columns["age"], "days": columns["dtime"], name: np.array(values)[columns["death"]]}
    found = api.get(route(api, columns))
    assert found["request"]["event"] == event and found.get("events") == (None if event == "dead" else sorted(values))


def test_a_start_and_a_subject_are_seen(api):
    columns = study(start=lambda own: own["dtime"] // 2, id=lambda own: own["number"] // 3)
    request = api.get(route(api, columns), y="dtime")["request"]
    assert request["start"] == "start" and request["noise"] == {"subject": {"column": "id"}}


def test_a_logistic_fit_on_a_status_says_that_it_ignores_censoring(api):
    columns, asked = study(exposure=lambda own: np.log(own["dtime"])), {"family": "binomial", "noise": "plain"}
    del columns["marker"]
    for method, more in ("path", {"x": ["age", "size"]}), ("smoothing-spline/grouped", {"x": "age", "by": "trt"}):
        (warning,) = api.fit(method, columns, y="death", **asked, **more)["warnings"]
        assert warning["code"] == "censoring-ignored" and "'dtime'" in warning["message"]
    whole = columns | {"dtime": np.where(columns["death"], columns["dtime"], 2000)}
    for data, more in (columns, {"offset": "exposure"}), (columns, {"y": "trt"}), (whole, {}):
        fit = api.fit("additive", data, **{"x": ["age"], "y": "death"} | asked | more)
        assert "censoring-ignored" not in codes(fit)
