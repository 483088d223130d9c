"""The order of a response's classes."""

import io

import pandas as pd
import polars as pl
import pyreadstat
import pytest
from support import codes

from batten.data.grades import graded


@pytest.mark.parametrize(
    "order",
    [
        ["1. None", "2. Some", "10. All"],
        ["<5", "5-9", "10-14", "15+"],
        ["under $1,000", "$1,000-$9,999", "$10,000 or more"],
        ["-2", "-1", "0", "1"],
        ["Stage I", "Stage II", "Stage IV"],
        ["low risk", "medium risk", "high risk"],
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree"],
        ["Poor", "Fair", "Good", "Very_good", "Excellent"],
    ],
)
def test_labels_that_tell_their_order(order):
    assert graded(sorted(order)) == order


@pytest.mark.parametrize("labels", [["cat", "dog", "eel"], ["Nov 9", "Oct 18", "Dec 1"], ["low", "high", "unknown"]])
def test_labels_that_do_not(labels):
    assert graded(labels) is None


def order_of(api, data, **more):
    fit = api.fit("additive", data, y="y", x=["x"], family="ordinal", **more)
    return fit["levels"], "order-assumed" in codes(fit)


X, PLACES, NAMES = [i * 7 % 11 * 1.0 for i in range(60)], [2, 0, 1] * 20, ["tin", "silver", "gold"]


def test_the_order_is_given_or_told_or_else_that_of_the_rows_with_a_warning(api):
    data = {"x": X, "y": [NAMES[k] for k in PLACES]}
    assert order_of(api, data) == (["gold", "tin", "silver"], True)
    assert order_of(api, data, levels=[*NAMES, "platinum"]) == (NAMES, False)
    assert order_of(api, {"x": X, "y": [10 * k - 5 for k in PLACES]}) == (["-5", "5", "15"], False)
    message = api.refusal("fits/additive", data=data, y="y", x=["x"], family="ordinal", levels=["gold", "tin"])
    assert "'silver'" in message and "row 3" in message


def test_a_file_s_own_order_is_kept(api, tmp_path):
    labels = {"y": dict(enumerate(NAMES))}
    pyreadstat.write_sav(pd.DataFrame({"x": X, "y": PLACES}), tmp_path / "a.sav", variable_value_labels=labels)
    pl.DataFrame({"x": X, "y": pl.Series([NAMES[k] for k in PLACES], dtype=pl.Enum(NAMES))}).write_parquet(
        file := io.BytesIO()
    )
    for content in (tmp_path / "a.sav").read_bytes(), file.getvalue():
        dataset = api.upload(content)
        assert dataset["columns"][1]["order"] == NAMES
        assert order_of(api, dataset["id"], where=[{"column": "x", "above": 0}]) == (NAMES, False)
