"""Exports of models that fill, of classes, and of the families with parameters. Each is run."""

import json
import sqlite3
import subprocess
from contextlib import closing
from functools import cache
from io import BytesIO

import ironcalc
import numpy as np
import pytest
from python_calamine import CalamineWorkbook
from scipy import special
from support.exports import CODE, DATA, ENGINES, LEVELS, agree, database, rows_of, save, term

FAMILIES = {"gamma": "dose", "negative-binomial": "count", "tweedie": "count"}
CLASSES = ["__proto__", "007", "it's \\ \n</script>", "=1+1"]
AT = {"x": [0.5, -3, 2, 1e4, -1e4, None, 1, 1], "g": [*"abbaaa", "c", "d"]}


def holed(name, every, among=True):
    rows = (np.arange(len(DATA[name])) % every == 0) & among
    return [None if hole else value for value, hole in zip(DATA[name], rows, strict=True)]


@cache
def filling(api, by):
    """Only one group lacks a code, and none lacks `z` or `h`."""
    data = DATA | {"x": holed("x", 5), "odd": holed("odd", 7), "day": holed("day", 9)}
    data |= {"code": holed("code", 4, np.array(DATA["g"]) == "a")}
    row = {"x": 1, "odd": LEVELS[3], "day": "2024-05-01", "code": 2.5, "z": 3, "h": "u"}
    rows = [row | {name: None, "g": group} for name in row for group in "ab"]
    at = {name: [one[name] for one in rows] for name in rows[0]}
    x = [term("natural", df=2), "odd", "day", CODE, "z", "h"]
    return save(api, "additive", {"x": x, "missing": "fill", "noise": "plain"} | ({"by": by} if by else {}), data, at)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("by", [None, "g"])
def test_an_export_fills_as_its_fit_did(api, engine, by):
    model = filling(api, by)
    assert np.flatnonzero(np.isnan(model.want[:, 0])).tolist() == [7] * bool(by) + [10, 11]
    agree(engine(model, model.at), model.want, 1e-9)
    if engine.__name__ != "duck":
        first = {name: values[:1] * 2 for name, values in model.at.items()}
        agree(engine(model, first | {"x": ["", "12abc"]}), [model.want[0], [np.nan] * 2], 1e-9)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_header_has_the_parameters(api, family):
    model = save(api, "additive", {"x": ["x"], "y": FAMILIES[family], "family": family, "noise": "plain"})
    for name, value in json.loads(model.export("json"))["equations"][0].get("parameters", {}).items():
        assert f"Its {name} is {value:.10g}.".encode() in model.export("python")
    for engine in ENGINES[::2]:
        agree(engine(model, model.at), model.want)


def line(level, slope):
    terms = [{"kind": "columns", "columns": ["x"], "low": [0.0], "high": [1.0]}]
    return {"kind": "linear", "terms": terms, "stable": False, "level": level, "centres": [0.0], "slopes": [slope]}


def written(family, classes, shift):
    """A stacked predictor, and each class's chance by the textbook's formula."""
    x, count = np.array(AT["x"], float), len(classes)
    if family == "ordinal":
        cuts = np.arange(count - 1) * 1.5 - 1
        chances = np.diff(special.expit(np.r_[-np.inf, cuts, np.inf][:, None] - shift - 0.7 * x), axis=0)
        return {"kind": "stacked", "parts": [line(shift, 0.7)], "cuts": cuts.tolist()}, chances
    lines = [(shift - 0.3 * k * k, k - 1.0) for k in range(count)]
    chances = special.softmax([level + slope * x for level, slope in lines], axis=0)
    return {"kind": "stacked", "parts": [line(*one) for one in lines], "cuts": None}, chances


@cache
def of_classes(api, family, by):
    """The groups each lack another class."""
    model = save(api, "path", {"x": ["x"], "lambdas": [0.0]} | ({"by": by} if by else {}), at=AT)
    document, want = json.loads(model.export("json")), np.full((len(CLASSES), len(AT["x"])), np.nan)
    for k, equation in enumerate(document["equations"]):
        own = [j for j in range(len(CLASSES)) if not by or j != (3, 0, 1)[k]]
        equation["classes"] = [CLASSES[j] for j in own]
        equation["predictor"], chances = written(family, own, 0.4 * k)
        rows = [i for i, group in enumerate(AT["g"]) if AT["x"][i] and (not by or group == equation["level"])]
        want[:, rows] = 0
        want[np.ix_(own, rows)] = chances[:, rows]
    reply = api.client.post("/api/v1/models", json=document | {"family": family})
    assert reply.status_code == 201, reply.text
    return model._replace(id=reply.json()["id"], want=want.T)


def in_python(model, _):
    exec(compile(model.export("python"), "model.py", "exec"), module := {})
    return [[one["label"], *map(one["classes"].get, CLASSES)] for one in map(module["predict"], rows_of(AT))]


def in_javascript(model, folder):
    (folder / "model.mjs").write_bytes(model.export("javascript"))
    main = (
        f'import {{ predict }} from "./model.mjs"; console.log(JSON.stringify({json.dumps(rows_of(AT))}.map(predict)))'
    )
    found = json.loads(subprocess.check_output(["node", "--input-type=module", "-e", main], cwd=folder))
    return [[one["label"], *(one["classes"][label] for label in CLASSES)] for one in found]


def queried(connection, sql):
    connection.execute("CREATE TEMP TABLE new_rows (x DOUBLE, g TEXT, place INTEGER)")
    connection.executemany("INSERT INTO new_rows VALUES (?, ?, ?)", list(zip(*AT.values(), range(8), strict=True)))
    return [row[:5] for row in sorted(connection.execute(sql.decode()).fetchall(), key=lambda row: row[-1])]


def in_sqlite(model, _):
    with closing(sqlite3.connect(":memory:")) as connection:
        return queried(connection, model.export("sql", "sqlite"))


def in_duckdb(model, _):
    with database().cursor() as connection:
        return queried(connection, model.export("sql", "postgresql"))


def in_spreadsheet(model, folder):
    (path := folder / "model.xlsx").write_bytes(content := model.export("xlsx"))
    lines = CalamineWorkbook.from_filelike(BytesIO(content)).get_sheet_by_name("Predict").to_python()
    top, names = next((place, row) for place, row in enumerate(lines, 2) if "predicted label" in row)
    book, first = ironcalc.load_from_xlsx(str(path), "en", "UTC", "en"), names.index("predicted label")
    for place, row in enumerate(rows_of(AT), top):
        for column, name in enumerate(names[:first], 1):
            if row[name] is not None:
                (book.update_cell_with_text if name == "g" else book.update_cell_with_number)(
                    0, place, column, row[name]
                )
    book.evaluate()
    found = [[book.get_cell_value(0, top + i, first + 1 + j) for j in range(5)] for i in range(8)]
    return [[None if value in ("", "#N/A") else value for value in row] for row in found]


@pytest.mark.parametrize("engine", [in_python, in_javascript, in_sqlite, in_duckdb, in_spreadsheet])
@pytest.mark.parametrize("by", [None, "g"])
@pytest.mark.parametrize("family", ["multinomial", "ordinal"])
def test_an_export_gives_each_chance_and_the_likeliest_class(api, tmp_path, family, by, engine):
    model = of_classes(api, family, by)
    got = engine(model, tmp_path)
    agree([row[1:] for row in got], model.want)
    assert [row[0] for row in got] == [None if np.isnan(row[0]) else CLASSES[row.argmax()] for row in model.want]


def test_a_stack_of_trees_exports_only_as_json(api):
    tree = save(api, "cart", {"x": ["x"], "size": 2})
    document = json.loads(tree.export("json")) | {"family": "multinomial"}
    own = document["equations"][0]
    own |= {"classes": CLASSES, "predictor": {"kind": "stacked", "parts": [own["predictor"]] * 4, "cuts": None}}
    stack = tree._replace(id=api.client.post("/api/v1/models", json=document).json()["id"])
    assert api.get(f"models/{stack.id}")["formats"] == ["json"] and "made of trees" in stack.reply("sql").text
