"""Kinds of file, options, and reading a stored file again."""

import gzip
import io
import zipfile
from datetime import date, datetime

import polars as pl
import pytest
import xlsxwriter
from support import codes, problem, strict_json
from support.forms import workbook

CSV = b"x,y\n1,2.5\n2,3.5\n"
BOOK = workbook(
    {
        "Cover": [["Author", "Me"], ["Source", "A survey"]],
        "First": [["x", "y"], [1, 2.5], [2, 3.5]],
        "Second": [["z", "w"], [7, 8]],
    }
)


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def again(api, dataset, **options):
    reply = api.send(f"datasets/{dataset['id']}/readings", **options)
    assert reply.status_code == 201, reply.text
    return strict_json(reply)


@pytest.mark.parametrize("content", [gzip.compress(CSV), zipped(table=CSV), BOOK], ids=["gzip", "zip", "workbook"])
def test_containers(api, content):
    assert api.values(api.upload(content, name="misnamed.csv")) == {"x": [1, 2], "y": [2.5, 3.5]}


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "Müller Straße"),
        ("cp1251", "Новосибирск"),
        ("cp1250", "Příliš žluťoučký kůň"),
        ("cp932", "東京都の天気は晴れのち曇りでしょう"),
        ("utf-16", "東京"),
    ],
)
def test_encodings(api, encoding, word):
    assert api.values(api.upload(f"x,place\n1,{word}\n2,{word}\n".encode(encoding)))["place"] == [word] * 2


def test_a_sheet_is_chosen_by_name_or_number(api):
    first = api.upload(BOOK)
    assert (first["format"]["sheet"], first["format"]["sheets"]) == ("First", ["Cover", "First", "Second"])
    assert (
        api.values(again(api, first, sheet="Second")) == api.values(api.upload(BOOK, sheet="3")) == {"z": [7], "w": [8]}
    )
    assert "Did you mean 'Second'" in problem(api.send_file(BOOK, sheet="Secnd"))


def test_a_workbooks_numbers_are_exact_and_settle_nothing(api):
    dataset = api.upload(workbook({"S": [["a", "b", "c"], [1.234, "1,234", True], [1e-12, "2,500", False]]}))
    assert api.values(dataset) == {"a": [1.234, 1e-12], "b": ["1,234", "2,500"], "c": ["TRUE", "FALSE"]}
    assert api.values(again(api, dataset, decimal=","))["a"] == [1.234, 1e-12]


def test_parquet_keeps_its_types(api):
    frame = pl.DataFrame(
        {
            "^a.*$": [1, None],
            "*": [0.1, float("nan")],
            "day": [date(1969, 12, 31), None],
            "time": [datetime(2024, 2, 29, 12, 0, 0, 250_000), None],
            "flag": [True, None],
            "word": ["NA", None],
            "code": ["007", None],
        }
    )
    frame.write_parquet(buffer := io.BytesIO())
    dataset = api.upload(buffer.getvalue())
    want = [1, 0.1, "1969-12-31", "2024-02-29T12:00:00.250000", "true", "NA", "007"]
    assert api.values(dataset) == {name: [value, None] for name, value in zip(frame.columns, want, strict=True)}
    retyped = api.values(again(api, dataset, columns={"code": {"type": "number"}, "*": {"type": "category"}}))
    assert (retyped["code"], retyped["*"]) == ([7, None], ["0.1", None])


REFUSED = {
    "empty": (b"", 422, "empty"),
    "header": (b"x,y\n", 422, "no data rows"),
    "ragged": (b"x,y\n1,2\n3,4,5\n6,7\n", 422, "line 3"),
    "pdf": (b"%PDF-1.7\n1 0 obj", 422, "PDF"),
    "binary": (bytes(range(256)), 422, "not look like a table"),
    "parquet": (b"PAR1\x15\x04 cut off", 422, "cut off"),
    "workbook": (BOOK[:3000], 422, "cut off"),
    "gzip": (gzip.compress(CSV)[:-9], 422, "cut off"),
    "two files": (zipped(a=CSV, b=CSV), 422, "2 files"),
    "gzip bomb": (gzip.compress(CSV * 10**5), 413, "unpacks"),
    "zip bomb": (zipped(table=CSV * 10**5), 413, "unpacks"),
    "stray cell": (workbook({"S": [[None] * 16000 + [1], *[[]] * 5000, [1]]}), 413, "stray cells"),
    "large": (b"1\n" * 30_000, 413, "50,000 bytes"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refused_upload_leaves_nothing(fresh, tmp_path, name):
    content, status, words = REFUSED[name]
    # The second is sent in chunks, with no length declared.
    for body in content, iter([content]):
        assert words in problem(fresh.send_file(body), status)
    assert (list((tmp_path / "datasets").iterdir()), fresh.get("datasets")["total"]) == ([], 0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"encoding": "utf-99"}, "no such encoding"),
        ({"encoding": "hex"}, "no such encoding"),
        ({"encoding": "ascii"}, "not valid ascii"),
        ({"delimiter": "ab"}, "one character"),
        ({"header_row": 9}, "line 9"),
        ({"sheet": "1"}, "'sheet' cannot apply"),
        ({"decimals": ","}, "Did you mean 'decimal'"),
    ],
)
def test_wrong_options(api, options, words):
    assert words in problem(api.send_file("x,é\n1,2\n", **options))


def test_each_option_overrides_what_was_detected(api):
    dataset = api.upload("a;b\né;1,5\nc;2,5\n")
    assert (
        dataset["format"] | {"encoding": "utf-8", "delimiter": ";", "decimal": ",", "header_row": 1}
        == dataset["format"]
    )
    assert api.values(again(api, dataset, encoding="cp1252"))["a"] == ["Ã©", "c"]
    assert api.values(again(api, dataset, header_row=2)) == {"é": ["c"], "1,5": [2.5]}
    assert api.values(again(api, dataset, header_row=0))["column_1"] == ["a", "é", "c"]
    assert list(api.values(again(api, dataset, delimiter="pipe"))) == ["a;b"]
    assert codes(again(api, dataset, decimal=".")) == ["dirty-cells"]


def test_column_types_can_be_changed(api):
    dataset = api.upload("zip,day,v,gene\n01234,20240131,<1,AA\n02345,20240229,2,Aa\n01234,20240301,3,aa\n")
    columns = {
        "zip": {"type": "category"},
        "day": {"type": "date"},
        "v": {"type": "number"},
        "gene": {"merge_labels": False},
    }
    changed = again(api, dataset, columns=columns)
    assert [values[0] for values in api.values(changed).values()] == ["01234", "2024-01-31", None, "AA"]
    assert (
        changed["columns"][3]["levels"] == ["AA", "Aa", "aa"]
        and "treated as missing" in changed["warnings"][0]["message"]
    )
    assert api.values(again(api, changed, **changed["options"])) == api.values(changed)
    route = f"datasets/{dataset['id']}/readings"
    assert "cannot be read as numbers" in api.refusal(route, columns={"gene": {"type": "number"}})
    assert "Did you mean 'zip'" in api.refusal(route, columns={"zipp": {"type": "number"}})


def test_a_new_reading_leaves_the_old_one_alone_and_outlives_it(fresh, tmp_path):
    first = fresh.upload("x;y\n1.000;1\n2.000;3\n3.000;4\n", decimal=".")
    before = fresh.fit("regression-spline", first["id"], x="x", y="y")
    second = again(fresh, first, decimal=",")
    assert (second["source"], fresh.values(second)["x"]) == (first["id"], [1000, 2000, 3000])
    assert (fresh.get(f"datasets/{first['id']}"), fresh.fit("regression-spline", first["id"], x="x", y="y")) == (
        first | {"other_readings": [second["id"]]},
        before,
    )
    fresh.client.delete(f"/api/v1/datasets/{first['id']}")
    third = again(fresh, second, decimal=".")
    assert fresh.values(third)["x"] == [1, 2, 3]
    for dataset in second, third:
        fresh.client.delete(f"/api/v1/datasets/{dataset['id']}")
    assert list((tmp_path / "datasets").iterdir()) == []


def test_all_readings_of_a_file_are_deleted_together(fresh, tmp_path):
    other, first = fresh.upload(CSV), fresh.upload(CSV)
    files = {tmp_path / "datasets" / f"{other['id']}.{end}" for end in ("parquet", "original")}
    second = again(fresh, first)
    third = again(fresh, second)
    assert (first["other_readings"], third["other_readings"]) == ([], [first["id"], second["id"]])
    route = f"/api/v1/datasets/{second['id']}"
    assert "'readings'" in problem(fresh.client.delete(route, params={"readings": "some"}))
    assert fresh.client.delete(route, params={"readings": "all"}).status_code == 204
    assert [one["id"] for one in fresh.get("datasets")["datasets"]] == [other["id"]]
    assert set((tmp_path / "datasets").iterdir()) == files


def test_histograms(api):
    dataset = api.upload("x,g,k\n0,a,1\n1,b,1\n20,b,1\nNA,,1\n")
    x, g, k = api.get(f"datasets/{dataset['id']}/histograms")["histograms"]
    assert (x["counts"], g["counts"], g["labels"], k["counts"]) == ([1, 1] + [0] * 17 + [1], [2, 1], ["b", "a"], [4])


@pytest.mark.parametrize(("saved", "want"), [(0, ["formulas-not-calculated"]), (4, [])])
def test_formulas_give_their_saved_values(api, saved, want):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "y"])
        sheet.write(1, 0, 2)
        sheet.write_formula(1, 1, "=A2*2", None, saved)
    dataset = api.upload(file.getvalue())
    assert (api.values(dataset)["y"], codes(dataset)) == ([saved], want)


def test_an_infinite_value_in_parquet_is_a_dirty_cell(api):
    pl.DataFrame({"x": [1.5, float("inf"), 1e-12]}).write_parquet(file := io.BytesIO())
    dataset = api.upload(file.getvalue())
    assert dataset["columns"][0]["dirty"]["cells"] == [{"line": 2, "text": "inf"}]
    assert api.values(again(api, dataset, columns={"x": {"type": "number"}})) == {"x": [1.5, None, 1e-12]}
