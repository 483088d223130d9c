"""A caller's data means what it says. The fits are to cell means and straight lines, whose answers are known."""

import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import close

import batten
from batten import client as client_module
from batten.client import Client, Refusal
from batten.errors import BattenError
from batten.estimators.given import Kind, given_table

pytestmark = pytest.mark.filterwarnings("ignore::batten.errors.BattenWarning")

LONG = 2**60
WOBBLE = np.repeat([-0.5, 0.5], 3)
MEANS = [1, 9, 4]


def frame():
    """Each column of labels splits the rows into the same three pairs."""
    columns = {
        "dose": pd.Categorical([10, 2, 5], [2, 5, 7, 10]),
        "grade": pd.Categorical(["high", "low", "mid"], ["none", "mid", "low", "high"], ordered=True),
        "spelt": ["a", "A", " a"],
        "day": pd.Categorical(["2024-01-01", "2024-01-02", "2024-01-09"]),
        "part": ["2024-13-01", "2024-14-01", "2024-15-01"],
        "id": pd.Categorical([LONG + 1, LONG + 2, 7]),
        "lists": [[1], [2], []],
        "far": [1.0, np.inf, 2.0],
        "wait": pd.to_timedelta(MEANS, "min"),
        "code": [-9999.0, -9999.0 + 8e4, -9999.0 + 3e4],
    }
    return pd.concat([pd.DataFrame(columns)] * 2).assign(y=np.tile(MEANS, 2) + WOBBLE)


BASELINES = {"dose": "2", "grade": "mid", "spelt": " a", "day": "2024-01-01", "part": "2024-13-01", "id": "7"}


def test_frames_give_one_fit_in_the_library_and_by_either_route_of_the_client(server, monkeypatch):
    data = frame()
    with Client(server) as client:
        for name in [*BASELINES, "wait", "code"]:
            asked = {"x": [name], "y": "y", "noise": "plain", "at": data}
            fits = [batten.fit(data, **asked).result, client.fit("additive", data[[name, "y"]], **asked)]
            for fit in [*fits, client.fit("additive", data, **asked)]:
                close(fit["predictions"]["mean"], MEANS * 2, 1e-9)
                assert fit["terms"][0].get("baseline") == BASELINES.get(name)
        for name, cause in ("lists", "type list"), ("far", "infinite number in row 2"):
            with pytest.raises(Refusal, match=cause):
                client.fit("additive", data, x=[name], y="y")
        monkeypatch.setattr(client_module, "_MOST_INLINE_CELLS", 0)
        fit = client.fit("additive", data[["code", "y"]].to_numpy(), x=["x0"], y="x1", at=np.array([[1.0, 0]]))
        close(fit["predictions"]["mean"], [2], 1e-9)


def test_a_column_that_cannot_be_fitted_is_refused_only_where_it_is_used():
    data = pd.concat([frame(), frame()[["code"]]], axis=1)
    for name, cause in ("lists", "type list"), ("far", "infinite"), ("code", "several columns"):
        for fields in {"x": [name]}, {"x": [{"kind": "category", "column": name}]}, {"x": ["wait"], "by": name}:
            with pytest.raises(BattenError, match=cause):
                batten.fit(data, y="y", **fields)
    with pytest.raises(BattenError, match="infinite"):
        batten.fit(data, x=["dose"], y="y").predict({"dose": [np.inf]})


def test_new_rows_take_their_meaning_from_the_fit():
    data, numbers = frame(), pd.DataFrame({"dose": [5.0, 10.0, None]}, index=[("a", 1), ("a", 1), ("b", 2)])
    numbers.index = pd.MultiIndex.from_tuples(numbers.index)
    predicted = batten.fit(data, x=["dose"], y="y", noise="plain").predict(numbers)
    assert predicted.index.equals(numbers.index) and predicted["mean"].tolist() == pytest.approx(
        [4, 1, np.nan], nan_ok=True
    )
    line = batten.fit({"dose": [0, 1, 2] * 2, "y": np.tile([0, 2, 4], 2) + WOBBLE}, x=["dose"], y="y", noise="plain")
    close(line.predict(data.head(3))["mean"], [20, 4, 10], 1e-9)
    assert line.predict(pl.LazyFrame({"dose": [3, None]}))["mean"].to_list() == [pytest.approx(6), None]


def test_a_declared_order_is_that_of_a_response():
    words = ["high", "low", "medium"] * 3 + ["low"]
    order = ["medium", "high", "low"]
    for y, want in (
        (pl.Series(words, dtype=pl.Enum(order)), order),
        (pd.Categorical(words, order, ordered=True), order),
        (pd.Categorical(words), ["low", "medium", "high"]),
    ):
        fit = batten.fit(np.arange(10.0) % 4, y, family="ordinal")
        assert list(fit.result["levels"]) == want
    y = pd.Categorical(["case", "control", "control", "case", "case", "case"], ["control", "case"])
    close(batten.fit(list("aabbbb"), y, family="binomial").predict(["b"])["mean"], [0.75], 1e-6)


@pytest.mark.parametrize(
    ("values", "kind", "cells"),
    [
        (pd.array([True, None], "boolean"), "category", ["true", None]),
        (pd.array([3, None], "UInt8"), "number", [3, None]),
        (pd.array([LONG + 1, None], "Int64"), "text", [str(LONG + 1), None]),
        (
            pd.to_datetime(["2024-07-01 02:00", None]).tz_localize("Europe/Paris"),
            "datetime",
            ["2024-07-01T00:00:00", None],
        ),
        (pd.PeriodIndex(["2024Q2", None], freq="Q"), "date", ["2024-04-01", None]),
        (pd.cut([0.5, 9], [0, 1]), "category", ["(0, 1]", None]),
        (pl.Series([timedelta(minutes=2), None]), "number", [120, None]),
        (np.ma.array([1, 2], mask=[0, 1]), "number", [1, None]),
        ([date(2024, 2, 29), pd.NaT], "date", ["2024-02-29", None]),
        (pd.Series(["2024-02-29", ""]), "date", ["2024-02-29", None]),
        (pd.Series(["007", np.nan]), "category", ["007", None]),
    ],
)
def test_types(values, kind, cells):
    table = given_table({0: values}).table
    assert (table.types, table.cells("0")) == ({"0": kind}, cells)


def test_arrays_beside_the_data():
    x = pd.DataFrame({"y": [0.0, 1, 2] * 2, 1: [0.0, 0, 1] * 2})
    y = pd.Series(2 * x["y"].to_numpy() + 3 * x[1].to_numpy() + WOBBLE)
    # The weights move every mean up by a quarter.
    fit = batten.fit(x, y, weights=np.repeat([1, 3], 3), noise="plain")
    close(fit.predict(x)["mean"], y - WOBBLE + 0.25, 1e-9)
    with pytest.raises(BattenError, match="index of 'y'"):
        batten.fit(x, y[::-1])
    with pytest.raises(BattenError, match="has 5 values"):
        batten.fit(x.to_numpy(), y[1:])
    with pytest.raises(BattenError, match="have 3 columns"):
        batten.fit(x.to_numpy(), y).predict(np.ones((1, 3)))
    assert list(given_table(x, y.rename("y")).table.types) == ["1", "y"]


def test_the_table_is_a_copy():
    matrix = np.asfortranarray(np.ones((3, 2)))
    for data in matrix, pd.DataFrame(matrix, copy=False), {"a": matrix[:, 0]}:
        assert not np.shares_memory(given_table(data).table.block, matrix)


def test_answers_have_dates_and_their_librarys_missing_values():
    columns = {"x": [date(2024, 2, 29), None], "mean": [np.nan, 1.0], "se": [None, None]}
    assert Kind().frame(columns).rows() == [(date(2024, 2, 29), None, None), (None, 1, None)]
    answer = Kind.of(frame()).frame(columns)
    assert [one.kind for one in answer.dtypes] == ["M", "f", "f"] and answer.isna().sum().tolist() == [1, 1, 2]


def test_the_client_is_imported_without_the_libraries_of_tables():
    code = "import sys, batten.client; sys.exit(bool({'numpy', 'polars', 'narwhals'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
