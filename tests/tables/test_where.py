import numpy as np
import polars as pl
import pytest
from support import codes

RNG = np.random.default_rng(0)
DATA = {
    "x": RNG.uniform(0, 10, 80).round(1).tolist(),
    "y": RNG.normal(size=80).tolist(),
    "age": [None if i % 9 == 0 else i % 30 for i in range(80)],
    "site": [["a", "b", "=1+1", None][i % 4] for i in range(80)],
    "day": [f"2024-01-{1 + i % 28:02}" for i in range(80)],
}
X, AGE, SITE, DAY = map(pl.col, ("x", "age", "site", "day"))


@pytest.mark.parametrize(
    ("where", "keep"),
    [
        ([{"column": "age", "at_least": 5, "below": 20}], (AGE >= 5) & (AGE < 20)),
        ([{"column": "age", "above": 0}, {"column": "x", "at_most": 7.2}], (AGE > 0) & (X <= 7.2)),
        ([{"column": "site", "in": ["a", "=1+1"]}], SITE.is_in(["a", "=1+1"])),
        ([{"not": [{"column": "site", "in": ["a"]}]}], SITE.ne_missing("a")),
        (
            [{"not": [{"column": "x", "above": 5}, {"column": "age", "below": 9}]}],
            ~((X > 5) & (AGE < 9).fill_null(False)),
        ),
        (
            [{"any": [{"column": "age", "missing": True}, {"column": "age", "in": [1, 2]}]}],
            AGE.is_null() | AGE.is_in([1, 2]),
        ),
        (
            [{"column": "day", "at_least": "2024-01-10", "below": "2024-01-20T12:00"}],
            DAY.is_between(pl.lit("2024-01-10"), pl.lit("2024-01-20")),
        ),
    ],
)
def test_a_filter_gives_the_fit_of_the_rows_that_meet_it(api, where, keep):
    rows = pl.DataFrame(DATA).filter(keep).to_dict(as_series=False)
    fit, want = api.fit("smoothing-spline", DATA, x="x", y="y", df=3, where=where), len(rows["x"])
    assert fit["rows"] == {"used": want, "dropped": 0, "filtered": 80 - want} and 0 < want < 80
    assert fit["curve"] == api.fit("smoothing-spline", rows, x="x", y="y", df=3)["curve"] and not codes(fit)


def test_every_route_takes_it(api):
    body = {"data": DATA, "where": [{"column": "site", "in": ["a", "b"]}]}
    grouped = api.post("fits/path/grouped", y="y", x=["x"], by="site", **body)
    compared = api.post("compare", y="y", fits=[{"method": "additive", "request": {"x": ["x", "site"]}}], **body)
    basis = api.post("basis", x="x", **body)
    assert [group["level"] for group in grouped["groups"]] == ["a", "b"] and compared["fits"][0]["score"]["df"] == 3
    assert [one["rows"] for one in (grouped, compared, basis)] == [{"used": 40, "dropped": 0, "filtered": 40}] * 3


def test_diagnostics_number_rows_as_in_the_data(api):
    where = [{"column": "x", "above": 3}]
    grouped = api.post(
        "fits/additive/grouped", data=DATA, y="y", x=["x", "age"], by="site", where=where, diagnostics=True
    )
    for group in grouped["groups"]:
        found = group["fit"]["diagnostics"]
        want = pl.DataFrame(DATA).with_row_index(offset=1).filter(X > 3, group["level"] == SITE, AGE.is_not_null())
        assert sorted(found["row"]) == want["index"].to_list()


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("x > 3", "'where' should be a valid list"),
        ([{"column": "x"}], "needs one of"),
        ([{"column": "Age", "above": 1}], "Did you mean 'age'"),
        ([{"column": "site", "in": ["A"]}], "Did you mean 'a'"),
        ([{"column": "site", "above": 1}], "holds labels"),
        ([{"column": "x", "above": "__import__('os')"}], "needs a number"),
        ([{"column": "day", "above": 3}], "ISO 8601"),
        ([{"not": [{"column": "x", "abvoe": 1}]}], "'where[0].not[0].abvoe'. Did you mean 'above'"),
        ([{"column": "x", "above": 5}, {"column": "x", "below": 5}], "No row meets 'where[1]'"),
    ],
)
def test_refusals(api, where, words):
    assert words in api.refusal("fits/smoothing-spline", data=DATA, x="x", y="y", where=where)
