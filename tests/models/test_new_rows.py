"""New rows are read as the model's own data was, and need only the columns that it kept."""

import json

import numpy as np
import polars as pl
import pytest
from support import application, close, codes, problem
from support.corrupting import stat_file
from support.importing import imported

from batten.client.tables import as_columns, as_json, as_parquet

LONG = 2**60
# y is the day of January, plus x / 1000, plus 10 at the site 01.
GERMAN = "site;day;x;y\n" + "".join(
    f"{site};{day}.01.2024;{1000 * x},0;{day + x + 10 * (site == '01')}\n"
    for site, day, x in zip(["01", "1", "A", "B", "C"] * 2, range(13, 23), [0, 3, 1, 7, 0, 2, 0, 9, 0, 4], strict=True)
)


def ask(api, model, content, **query):
    return api.client.post(f"/api/v1/models/{model}/predict", content=content, params=query)


def means(reply):
    assert reply.status_code == 200, reply.text
    return reply.json()["predictions"]["mean"]


def test_the_models_conventions_settle_only_what_a_file_leaves_open(api):
    data = api.upload(GERMAN, missing="-1")["id"]
    api.fit("additive", data, x=["site", "day", "x"], y="y", save_as="german")
    compact = api.get("models/german/export")
    api.client.post("/api/v1/models?name=german copy", json=compact).raise_for_status()
    doubtful = "site;day;x\n01;02/01/2024;2.000\n1;02/01/2024;-1\n"
    for model in "german", "german copy":
        assert means(ask(api, model, doubtful)) == [pytest.approx(14), None]
    close(means(ask(api, "german", doubtful, decimal=".", date_order="mdy"))[0], 42.002, 1e-9)
    close(means(ask(api, "german", "site;day;x\n1;02/01/2024;2.000\n1;01/13/2024;0.5\n")), [32.002, 13.0005], 1e-9)


def test_a_year_that_came_first_still_does(api):
    data = api.upload("day,y\n24/01/13,13\n24/01/14,14\n24/01/16,16\n", date_order="ymd")["id"]
    api.fit("additive", data, x=["day"], y="y", save_as="year first")
    for day in "24/01/15", "15/01/2024", "20240115":
        close(means(ask(api, "year first", f"day,n\n{day},1\n")), [15], 1e-9)


def test_a_measurement_stays_one_where_every_new_code_has_a_label(api):
    api.fit("additive", {"age": [20, 50, 89], "y": [2, 5, 8.9]}, x=["age"], y="y", save_as="by age")
    file = stat_file("sav", pl.DataFrame({"age": [89]}), variable_value_labels={"age": {89: "89 or older"}})
    close(means(ask(api, "by age", file)), [8.9], 1e-9)


@pytest.mark.parametrize(
    ("method", "fields"), [("path", {"lambda_": 1}), ("subset", {}), ("mars", {}), ("cart", {}), ("mart", {})]
)
def test_a_dropped_column_is_not_needed(api, method, fields):
    """y depends on `z` and `h` alone, and the design is balanced, so no other column can help."""
    a, z, g, h = (grid.ravel() for grid in np.meshgrid(range(5), range(4), ["p", "q"], ["r", "s"]))
    data = {"a": np.tile(a, 2), "z": np.tile(z, 2), "g": np.tile(g, 2), "h": np.tile(h, 2)}
    data["y"] = 10 * (data["z"] > 1) + 20 * (data["h"] == "s") + np.repeat([-1, 1], 80)
    if method == "mart":
        data["a"] = np.zeros(160)
        del data["g"]
    new = {"z": [0, 3], "h": ["r", "s"]}
    fit = api.fit(method, data, y="y", at=new, save_as=(name := f"dropping {method}"), **fields)
    low, high = want = fit["predictions"]["mean"]
    assert low < 15 < high and {one["name"] for one in api.get(f"models/{name}")["inputs"]} == {"z", "h"}
    odd = api.post(f"models/{name}/predict", data=new | {"a": [None, 1e9], "g": ["unseen", None]})
    assert odd["predictions"]["mean"] == pytest.approx(want) and "unseen-level" not in codes(odd)
    assert means(ask(api, name, "h,z,a\nr,0,n.d.\ns,3,1\n")) == pytest.approx(want)
    assert "needs the column 'z'" in problem(ask(api, name, "h,a\nr,0\n"))


def test_long_whole_numbers_match_a_models_levels(api):
    ids, y = [LONG + 1, LONG + 2, 7] * 2, [1, 2, 3] * 2
    term = [{"kind": "category", "column": "id"}]
    frames = [{"id": ids}, {"id": np.array(ids)}, pl.DataFrame({"id": ids}).cast(pl.Decimal(38, 0))]
    for data in {"id": ids, "y": y}, api.upload(as_parquet({"id": ids, "y": y}))["id"]:
        close(api.fit("additive", data, x=term, y="y", at={"id": ids}, save_as="ids")["predictions"]["mean"], y, 1e-9)
        for columns in map(as_columns, frames):
            close(api.post("models/ids/predict", data=json.loads(as_json(columns)))["predictions"]["mean"], y, 1e-9)
            close(means(ask(api, "ids", as_parquet(columns))), y, 1e-9)


def test_a_long_whole_number_is_a_number_to_a_model_that_wants_one(api):
    """JavaScript writes 3e17 so."""
    fit = api.fit("additive", {"x": [1e17, 2e17, 4e17], "y": [1, 2, 4]}, x=["x"], y="y", at={"x": [3 * 10**17]})
    close(fit["predictions"]["mean"], [3], 1e-9)


def test_an_import_keeps_long_whole_numbers_that_come_late(tmp_path):
    ids = [1, 2, LONG + 1, LONG + 2]
    (files := tmp_path / "files").mkdir()
    pl.DataFrame({"id": ids[:2], "y": [0.5, 1.5]}).write_csv(files / "a.csv")
    pl.DataFrame({"id": ids[2:], "y": [2.5, 3.5]}).write_parquet(files / "b.parquet")
    dataset = imported(files, tmp_path / "data").stdout.strip()
    with application(tmp_path / "data") as api:
        assert api.values({"id": dataset})["id"] == list(map(str, ids))
