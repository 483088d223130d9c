"""Slips that a caller makes, which must never give another model's numbers."""

import pandas as pd
import pytest
from support import DATA

import batten

LUNG = pd.read_csv(DATA / "lung.csv")[["time", "status", "age"]]
pytestmark = pytest.mark.filterwarnings("ignore::batten.BattenWarning")


def test_a_status_of_1_and_2_means_the_same_as_labels():
    labelled = LUNG.astype({"status": "category"})
    assert batten.fit("Surv(time, status) ~ age", labelled).result["events"] == (LUNG["status"] == 2).sum()
    with pytest.raises(batten.BattenError, match="in doubt"):
        batten.fit(labelled, family="cox", y="time", status="status", x="age")


def test_series_in_a_dict_must_share_an_index():
    with pytest.raises(batten.BattenError, match="index of column 'time'"):
        batten.fit("time ~ age", {"age": LUNG["age"], "time": LUNG["time"].sort_values()})


def test_durations_take_durations_as_horizons():
    days = batten.fit("Surv(time, status) ~ age", LUNG).predict({"age": [60]}, horizons=365)
    fit = batten.fit("Surv(time, status) ~ age", LUNG.assign(time=pd.to_timedelta(LUNG["time"], "D")))
    found = fit.predict({"age": [60]}, horizons=pd.Timedelta(days=365))
    assert found[f"risk_{365 * 86_400}"].iloc[0] == pytest.approx(days["risk_365"].iloc[0], rel=1e-10)
    with pytest.raises(batten.BattenError, match="as timedeltas"):
        fit.predict({"age": [60]}, horizons=365)


def test_a_transform_is_named_and_a_mistaken_call_is_refused():
    fit = batten.fit("time ~ log(age)", LUNG)
    assert list(fit.coefficients["name"])[1:] == ["log(age)"]
    slips = {
        "No format 'r'": lambda: fit.export("r"),
        "No dialect 'mysql'": lambda: fit.export("sql", dialect="mysql"),
        "one list of values": lambda: fit.predict({"age": 60}),
        "needs its data": lambda: batten.fit("time ~ age"),
        "a column's name": lambda: batten.fit(LUNG, method="smoothing-spline", y="time", x={"kind": "log"}),
        "comes first": lambda: batten.fit(LUNG, "time ~ age"),
    }
    for words, slip in slips.items():
        with pytest.raises(batten.BattenError, match=words):
            slip()
