import numpy as np
import pytest
from support import close

DAYS = np.arange(60) * 7 % 61 * 10
DATES = np.datetime64("2020-01-01") + DAYS
Z = np.cos(np.arange(60))


@pytest.mark.parametrize(
    ("method", "asked"), [("path", {"lambda_": 0}), ("lars", {"lambda_": 0}), ("subset", {"size": 2})]
)
@pytest.mark.parametrize(("clock", "unit"), [("", 1), ("T06:00:00", 86_400)])
def test_dates_are_predictors_by_default_in_days_or_seconds(api, method, asked, clock, unit):
    data = {"when": [f"{day}{clock}" for day in DATES], "z": Z, "y": 0.02 * DAYS + Z}
    fit = api.fit(method, data, y="y", noise="plain", at={"when": [f"2020-04-10{clock}"], "z": [0.5]}, **asked)
    close([unit * fit["chosen"]["coefficients"]["when"], fit["predictions"]["mean"][0]], [0.02, 2.5], 1e-6)


def test_text_and_the_dates_of_a_time_to_an_event_are_left_out_with_a_word(api):
    rows = (f"{day},note {i},{Z[i]},{1 + DAYS[i]},{i % 2}" for i, day in enumerate(DATES))
    data = api.upload("\n".join(["seen,note,z,time,status", *rows]).encode())["id"]
    fit = api.fit("path", data, y="time", status="status", family="cox")
    said = [one["message"].split(",")[0] for one in fit["warnings"] if one["code"] == "column-left-out"]
    assert list(fit["scales"]) == ["z"] and said == ["Left out 'note'", "Left out 'seen'"]
