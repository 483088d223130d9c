"""`batten import`, and fits that go block by block, against an upload of the same rows."""

import numpy as np
import pytest
from support import application, close, codes, problem
from support.importing import FRAME, imported

from batten.data.files import pieces
from batten.design.frame import subsample
from batten.server.store.blocks import StoredBlocks

AT = {
    "a": [0.2, 0.7],
    "b": [1e9 + 0.5] * 2,
    "c": [0.1, 0.9],
    "g": ["late", "low"],
    "day": ["2021-01-01"] * 2,
    "o": [0, 0.1],
}


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """A server that holds no imported table in memory, and the ids of an upload and an import."""
    folder, files = tmp_path_factory.mktemp("store"), tmp_path_factory.mktemp("files")
    FRAME[:700].write_parquet(files / "1.parquet")
    FRAME[700:].select(reversed(FRAME.columns)).write_csv(files / "2.csv")
    (files / "_SUCCESS").touch()
    with application(folder, cache_bytes=0) as api:
        yield api, api.upload(FRAME.write_csv())["id"], imported(files, folder).stdout.strip()


def test_an_import_is_the_table_that_an_upload_is(both):
    api, uploaded, blocks = both
    assert api.values({"id": blocks}) == api.values({"id": uploaded})
    assert api.get(f"datasets/{blocks}/rows", offset=698, limit=4) == api.get(
        f"datasets/{uploaded}/rows", offset=698, limit=4
    )
    for ours, theirs in zip(*(api.get(f"datasets/{one}")["columns"] for one in (blocks, uploaded)), strict=True):
        assert ours == theirs | ({"mean": pytest.approx(theirs["mean"], abs=1e-12)} if "mean" in theirs else {})
    assert (
        api.get(f"datasets/{blocks}/suggestion")["request"] and api.get(f"datasets/{blocks}/histograms")["histograms"]
    )


def test_only_an_upload_has_its_file(both):
    api, uploaded, blocks = both
    kept, lacking = (api.client.get(f"/api/v1/datasets/{one}/file") for one in (uploaded, blocks))
    assert kept.text == FRAME.write_csv() and kept.headers["content-disposition"] == "attachment"
    assert lacking.status_code == 404 and "imported" in lacking.json()["detail"]


def term(kind, column, **more):
    return {"kind": kind, "column": column, **more}


LIST = {"x": ["a", "b", "c", "g"], "cv": {"column": "fold"}}
SMOOTHS = {"x": [term("smooth", "a", k=6), "b", "g", term("natural", "day", df=2)]}
SICK, COUNT = {"y": "sick", "family": "binomial"}, {"y": "count", "family": "poisson", "offset": "o"}
FEW = {"lambdas": np.geomspace(0.05, 0.002, 5).tolist(), "x": ["a", "b", "c"]}


@pytest.mark.parametrize(
    ("method", "more"),
    [
        ("path", LIST | {"weights": "w", "offset": "o", "where": [{"column": "day", "above": "2020-03-01"}]}),
        ("path", LIST | {"penalty": {"kind": "group-lasso", "groups": [["a", "b"]]}, "lambdas": [0.1, 0.01]}),
        ("path", LIST | SICK | FEW),
        ("path", COUNT | FEW | {"penalty": {"kind": "elastic-net", "alpha": 0.5}, "weights": "w", "lambda": 0.03}),
        ("lars", {"x": ["a", "b", "g"]}),
        ("regression-spline", {"x": term("bspline", "a", df=6), "weights": "w"}),
        ("regression-spline", SICK | {"x": term("natural", "a", df=3), "offset": "o"}),
        ("additive", SMOOTHS),
        ("additive", {"x": ["a", term("random", "day"), term("random", "g")]}),
        ("additive", {"x": [term("smooth", "a", k=5, period=0.8)], "y": "hits", "family": "binomial", "trials": "w"}),
        ("additive", COUNT | {"x": [term("smooth", "a", k=5), "g"]}),
        ("additive", COUNT | {"x": [term("smooth", "a", k=5), "g"], "family": "tweedie"}),
        ("regression-spline", COUNT | {"x": term("natural", "a", df=3), "family": "negative-binomial"}),
        ("path", COUNT | FEW | {"family": "tweedie", "lambda": 0.03}),
    ],
)
def test_a_fit_in_blocks_is_the_fit_in_memory(both, method, more, monkeypatch):
    api, *ids = both
    monkeypatch.delattr(StoredBlocks.__mro__[1], "whole")
    want, got = (api.fit(method, data, **{"y": "y", "at": AT, "figures": True, "save_as": "m"} | more) for data in ids)
    assert (got["rows"], codes(got), got.get("event")) == (want["rows"], codes(want), want.get("event"))
    tolerance = 1e-6 if method == "additive" or "family" in more else 1e-9
    for field in "df", "deviance", "aic":
        close(got[field], want[field], tolerance)
    for part in ("predictions", "link"), ("predictions", "se"), ("cv", "mean"), ("cv", "se"):
        if part[1] in want.get(part[0], ()):
            close(got[part[0]][part[1]], want[part[0]][part[1]], tolerance)
    close(api.post("models/m/predict", data=AT)["predictions"]["link"], want["predictions"]["link"], tolerance)


def test_a_glimpse_of_few_rows_changes_no_sum_and_a_gaussian_fit_takes_few_passes(both, monkeypatch):
    (api, *ids), reads, read = both, [], StoredBlocks.read
    monkeypatch.setattr(subsample, "SUBSAMPLE_CELLS", 1000)
    monkeypatch.setattr(
        StoredBlocks, "read", lambda table, block, names: reads.append(block) or read(table, block, names)
    )
    terms = [term("natural", "a", knots=[0.3, 0.6]), "b", "g", term("category", "fold")]
    for method, more in ("additive", {"stepwise": {}}), ("path", {"cv": {"folds": 20}, "lambda": 0.01}):
        reads.clear()
        want, got = (api.fit(method, data, x=terms, y="y", at=AT | {"fold": [0, 3]}, **more) for data in ids)
        close(got["predictions"]["link"], want["predictions"]["link"], 1e-9)
        assert reads.count(0) <= 5
    close(got["cv"]["mean"], want["cv"]["mean"], 0.01)


def test_filling_loads_the_columns_or_says_that_it_cannot(both, monkeypatch):
    api, uploaded, blocks = both
    body = {"x": ["a", "c"], "y": "y", "lambdas": [0.01], "noise": "plain"}
    assert api.fit("path", blocks, missing="fill", **body) == api.fit("path", uploaded, missing="fill", **body)
    monkeypatch.setattr(api.client.app.state.context.catalogue, "_memory_bytes", 10_000)
    assert "leave 'missing' out" in api.refusal("fits/path", 413, data=blocks, missing="fill", **body)
    assert api.fit("path", blocks, **body)["rows"]["costliest"] == {"column": "c", "missing": 16}


def test_other_methods_load_their_columns_or_say_that_they_cannot(both, monkeypatch):
    api, uploaded, blocks = both
    body = {"x": "a", "y": "y", "by": "g", "where": [{"column": "c", "above": 0.1}]}
    assert api.post("fits/smoothing-spline/grouped", data=blocks, **body) == api.post(
        "fits/smoothing-spline/grouped", data=uploaded, **body
    )
    monkeypatch.setattr(api.client.app.state.context.catalogue, "_memory_bytes", 10_000)
    detail = api.refusal("fits/smoothing-spline", 413, data=blocks, x="a", y="y")
    assert "needs the table in memory: 0.024 MB for 2 columns of 1,500 rows" in detail
    assert "Import it again" in problem(api.send(f"datasets/{blocks}/readings"))


def test_a_large_file_as_people_save_it(fresh, tmp_path):
    rows = [
        f'{i},5;{1 + i % 28:02}.03.2024;{"Zürich" if i < 3000 else "ZÜRICH"};"a\r\nb{i % 3}";{"" if i < 3000 else "x"}'
        for i in range(4000)
    ]
    text = "Report\r\n\r\nsize;day;town;note;late\r\n" + "\r\n".join(rows) + "\r\n"
    (file := tmp_path / "report.csv").write_bytes(text.encode("cp1252"))
    done = imported(file, tmp_path)
    columns = fresh.values({"id": done.stdout.strip()})
    assert columns["size"] == [i + 0.5 for i in range(4000)] and columns["day"][3999] == "2024-03-24"
    assert (set(columns["town"]), columns["note"][3998], columns["late"][2999:3001]) == (
        {"Zürich"},
        "a\nb2",
        [None, "x"],
    )
    assert "labels-merged" in done.stderr
    assert fresh.client.delete(f"/api/v1/datasets/{done.stdout.strip()}").status_code == 204

    file.write_text("code,y\n" + "1000,1\n" * 10_000 + "A7,2\nB8,3\n" * 8_000)
    refused = imported(file, tmp_path)
    assert refused.exit_code == 1 and "'code'" in refused.stderr and "--type" in refused.stderr
    assert list((tmp_path / "datasets").iterdir()) == []
    dataset = imported(file, tmp_path, "--type", "code=category").stdout.strip()
    assert fresh.get(f"datasets/{dataset}")["columns"][0]["levels"] == ["1000", "A7", "B8"]


def test_an_import_counts_lines_from_the_top_and_joins_its_options(fresh, tmp_path):
    (file := tmp_path / "late.csv").write_text("g,y\n" + "AA,1\nAa,2\n" * 20_000 + "AA,oops\n" + "AA,3\n" * 50)
    done = imported(file, tmp_path, "--type", "y=number", "--read", 'columns={"g": {"merge_labels": false}}')
    assert "'oops' on line 40002" in done.stderr
    assert fresh.get(f"datasets/{done.stdout.strip()}")["columns"][0]["levels"] == ["AA", "Aa"]


def test_a_server_that_starts_during_an_import_leaves_it_alone(tmp_path, monkeypatch):
    def interrupted(*given):
        for piece in pieces.pieces_of(*given):
            yield piece
            with application(tmp_path / "data"):
                pass

    monkeypatch.setattr("batten.server.store.blocks.pieces_of", interrupted)
    FRAME.head(400).write_parquet(file := tmp_path / "rows.parquet")
    dataset = imported(file, tmp_path / "data").stdout.strip()
    with application(tmp_path / "data") as api:
        assert api.values({"id": dataset})["a"] == FRAME["a"][:400].to_list()
